//! All that a user has set up, versioned. The permalink is its compressed form.
