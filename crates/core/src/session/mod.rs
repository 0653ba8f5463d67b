//! The one door for the worker and the command line. Internal to this workspace: it may change in any release.
