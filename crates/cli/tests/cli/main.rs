//! The command line as its users see it.

mod breakpoints;
mod checks;
mod commands;
mod compare;
mod data;
mod files;
mod folder;
mod host;
mod includes;
#[cfg(unix)]
mod interrupt;
mod link;
mod profile;
mod reports;
mod rewrite;
mod sources;
