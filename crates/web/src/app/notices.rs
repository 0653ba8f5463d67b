//! Messages for the user that belong to no one panel.

use std::cell::Cell;
use std::sync::Arc;

use leptos::prelude::*;

type Action = Arc<dyn Fn() + Send + Sync>;

#[derive(Clone)]
pub struct Notice {
    /// A notice replaces the last one of its topic.
    pub topic: &'static str,
    pub text: String,
    pub is_error: bool,
    /// Tells it from an earlier one with the same text and another action.
    pub number: u64,
    /// A button's name, and what it does.
    pub action: Option<(&'static str, Action)>,
}

impl Notice {
    pub fn info(topic: &'static str, text: impl Into<String>) -> Self {
        Self { topic, text: text.into(), is_error: false, number: 0, action: None }
    }

    pub fn error(text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::info("error", text) }
    }

    pub fn about(self, topic: &'static str) -> Self {
        Self { topic, ..self }
    }

    pub fn with_action(self, name: &'static str, action: impl Fn() + Send + Sync + 'static) -> Self {
        Self { action: Some((name, Arc::new(action))), ..self }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Notices(RwSignal<Vec<Notice>>);

impl Notices {
    pub fn show(self, notice: Notice) {
        thread_local!(static COUNT: Cell<u64> = const { Cell::new(0) });
        self.dismiss(notice.topic);
        self.0.write().push(Notice { number: COUNT.replace(COUNT.get() + 1), ..notice });
    }

    pub fn dismiss(self, topic: &str) {
        self.0.maybe_update(|notices| notices.extract_if(.., |notice| notice.topic == topic).count() > 0);
    }

    pub fn all(self) -> Vec<Notice> {
        self.0.get()
    }
}
