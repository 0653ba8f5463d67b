//! What an address asks for: a link's work, an example, or an instruction. The core reads it.

use leptos::prelude::*;
use wavestep_core::view::{Address, Failure, FindAddress, OpenLink};

use super::{App, Example, Notice};

/// What the user came for.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    /// Nothing in particular, and this browser holds no work.
    FirstVisit,
    Return,
    SharedWork,
    Instruction,
}

/// Whether this is the compact view for a frame, which reads and writes none of the browser's storage.
pub fn is_embedded() -> bool {
    document().document_element().is_some_and(|html| html.has_attribute("data-embed"))
}

/// The address of the site's folder, even in an embed.
pub fn site_address() -> String {
    let base = document().base_uri().ok().flatten().unwrap_or_default();
    base.split(['?', '#']).next().unwrap_or_default().trim_end_matches("index.html").into()
}

pub fn instruction_address(target: &str, name: &str) -> String {
    format!("{}#{target}/{name}", site_address())
}

impl App {
    /// Opens a whole address, or its fragment with the `#`.
    pub fn follow(self, address: String) {
        self.in_turn(move || {
            self.report(self.before_other_actions(async move {
                let found = self.find_address(&address).await?;
                self.open_found(found, address).await
            }));
        });
    }

    /// Shows an instruction in the reference. The work stays open.
    fn show_instruction(self, target: &str, name: &str) {
        self.notices.dismiss("link");
        self.set("mode", "");
        self.set("instruction.show", "reference");
        self.set("instruction.target", target);
        self.set("instruction.name", name);
        self.show_tab("instruction");
    }

    /// What the address bar asks for, and its fragment. If that is unknown, the user is told.
    pub(super) async fn address_in_bar(self) -> Option<(Address, String)> {
        let fragment = location().hash().ok().filter(|fragment| !fragment.is_empty())?;
        self.arrival.set(Some(Arrival::SharedWork));
        Some((self.or_notice(self.find_address(&fragment).await)?, fragment))
    }

    /// Whether it has opened.
    pub(super) async fn open_address(self, address: Option<(Address, String)>) -> bool {
        let Some((address, fragment)) = address else { return false };
        if matches!(address, Address::Instruction { .. }) {
            self.arrival.set(Some(Arrival::Instruction));
            self.show_tab_alone("instruction", true);
        }
        // The link stays in the address until its work is in the store.
        self.is_opening_address.set_value(true);
        let outcome = self.open_found(address, fragment).await;
        self.is_opening_address.set_value(false);
        self.note_change(None);
        self.or_notice(outcome).is_some()
    }

    fn or_notice<T>(self, outcome: Result<T, Failure>) -> Option<T> {
        outcome.map_err(|failure| self.notices.show(Notice::error(failure.message).about("link"))).ok()
    }

    async fn find_address(self, address: &str) -> Result<Address, Failure> {
        let fragment = address.split_once('#').map_or("", |(_, fragment)| fragment);
        // A link may be long, and its opening should not wait for an answer.
        if fragment.starts_with("ws=") {
            return Ok(Address::Link);
        }
        let fragment = js_sys::decode_uri_component(fragment).map_or_else(|_| fragment.into(), String::from);
        let examples = self.examples.read_untracked().iter().map(|example| example.name.clone()).collect();
        self.ask(FindAddress { fragment, examples }).await
    }

    async fn open_found(self, address: Address, link: String) -> Result<(), Failure> {
        match address {
            Address::Link => self.open(OpenLink { link }, None).await,
            Address::Example(index) => {
                let Example { document, file, .. } = self.examples.read_untracked()[index].clone();
                match file {
                    Some(file) => self.open_compiled(document, file).await,
                    None => self.open(document, None).await,
                }
            }
            Address::Instruction { target, name } => {
                self.show_instruction(&target, &name);
                Ok(())
            }
        }
    }
}
