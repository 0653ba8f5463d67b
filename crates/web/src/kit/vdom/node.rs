//! An element as plain data, for the rows of long lists.
//!
//! A `view!` sets all its attributes again whenever it is redrawn, and a screen of such rows takes several frames. A
//! virtual node is compared with the last one, and only what differs reaches the page. It has no signals or listeners.

use std::borrow::Cow;

use leptos::prelude::document;
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{Element, HtmlElement, Node};

const SVG: &str = "http://www.w3.org/2000/svg";
/// In place of a tag.
const TEXT_NODE: &str = "#text";

type Text = Cow<'static, str>;

#[derive(Default, PartialEq)]
pub struct VirtualNode {
    tag: &'static str,
    properties: Vec<(Property, Text)>,
    /// It has either text or children.
    text: Text,
    children: Vec<VirtualNode>,
}

#[derive(Clone, Copy, PartialEq)]
enum Property {
    Attribute(&'static str),
    Style(&'static str),
}

impl VirtualNode {
    pub fn new(tag: &'static str) -> Self {
        Self { tag, ..Self::default() }
    }

    pub fn span(class: impl Into<Text>) -> Self {
        Self::new("span").class(class)
    }

    /// Text among other children, with no element of its own.
    pub fn plain(text: impl Into<Text>) -> Self {
        Self::new(TEXT_NODE).text(text)
    }

    pub fn row() -> Self {
        Self::new("div").attr("role", "row")
    }

    pub fn cell(class: impl Into<Text>) -> Self {
        Self::span(class).attr("role", "gridcell")
    }

    pub fn class(self, class: impl Into<Text>) -> Self {
        self.attr_if("class", Some(class.into()).filter(|class| !class.is_empty()))
    }

    pub fn attr(mut self, name: &'static str, value: impl Into<Text>) -> Self {
        self.properties.push((Property::Attribute(name), value.into()));
        self
    }

    pub fn attr_if(self, name: &'static str, value: Option<impl Into<Text>>) -> Self {
        match value {
            Some(value) => self.attr(name, value),
            None => self,
        }
    }

    pub fn style(mut self, name: &'static str, value: String) -> Self {
        self.properties.push((Property::Style(name), value.into()));
        self
    }

    pub fn text(self, text: impl Into<Text>) -> Self {
        Self { text: text.into(), ..self }
    }

    pub fn child(mut self, child: Self) -> Self {
        self.children.push(child);
        self
    }

    pub fn children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    /// About how many nodes the browser must lay out anew, if this takes the place of another or of none.
    pub(super) fn cost(&self, old: Option<&Self>) -> usize {
        let old = old.filter(|old| old.tag == self.tag);
        let own = old.is_none_or(|old| old.text != self.text || old.properties != self.properties);
        let of_child = |(index, child): (usize, &Self)| child.cost(old.and_then(|old| old.children.get(index)));
        usize::from(own) + self.children.iter().enumerate().map(of_child).sum::<usize>()
    }

    pub(super) fn build(&self) -> Node {
        let element = match self.tag {
            TEXT_NODE => return document().create_text_node(&self.text).into(),
            "svg" | "path" => document().create_element_ns(Some(SVG), self.tag),
            tag => document().create_element(tag),
        };
        self.patch(element.unwrap_throw().into(), &Self::new(self.tag))
    }

    /// Brings the node of an older virtual node up to date. It gives that node, or the one that took its place.
    pub(super) fn patch(&self, node: Node, old: &Self) -> Node {
        if self.tag != old.tag {
            let other = self.build();
            _ = node.parent_node().map(|parent| parent.replace_child(&other, &node));
            return other;
        }
        for (property, _) in old.properties.iter().filter(|(old, _)| self.properties.iter().all(|(new, _)| new != old))
        {
            property.remove(node.unchecked_ref());
        }
        for (property, value) in self.properties.iter().filter(|new| !old.properties.contains(new)) {
            property.set(node.unchecked_ref(), value);
        }
        if self.text == old.text {
            self.patch_children(&node, &old.children);
        } else {
            // A text node that stays keeps its box. Otherwise the new text clears all children.
            let kept = (!self.text.is_empty() && !old.text.is_empty()).then(|| node.first_child()).flatten();
            kept.as_ref().unwrap_or(&node).set_text_content(Some(&self.text));
            self.patch_children(&node, &[]);
        }
        node
    }

    fn patch_children(&self, node: &Node, old: &[Self]) {
        let child = |index: usize| node.child_nodes().item(index as u32).unwrap_throw();
        (self.children.len()..old.len()).rev().for_each(|index| _ = node.remove_child(&child(index)));
        for (index, new) in self.children.iter().enumerate() {
            match old.get(index) {
                Some(old) if old == new => {}
                Some(old) => _ = new.patch(child(index), old),
                None => _ = node.append_child(&new.build()),
            }
        }
    }
}

impl Property {
    fn set(self, element: &Element, value: &str) {
        _ = match self {
            Self::Attribute(name) => element.set_attribute(name, value),
            Self::Style(name) => element.unchecked_ref::<HtmlElement>().style().set_property(name, value),
        };
    }

    fn remove(self, element: &Element) {
        match self {
            Self::Attribute(name) => _ = element.remove_attribute(name),
            Self::Style(_) => self.set(element, ""),
        }
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    fn samples() -> [(VirtualNode, &'static str); 8] {
        let bold = |text| VirtualNode::new("b").text(text);
        [
            (VirtualNode::span(""), "<span></span>"),
            (VirtualNode::span("a").text("<i>"), r#"<span class="a">&lt;i&gt;</span>"#),
            (VirtualNode::span("a").text("x"), r#"<span class="a">x</span>"#),
            (VirtualNode::span("").children([VirtualNode::plain("<"), bold("1")]), "<span>&lt;<b>1</b></span>"),
            (VirtualNode::span("").children([VirtualNode::plain(""), VirtualNode::plain("y")]), "<span>y</span>"),
            (VirtualNode::span("b").child(bold("1")), r#"<span class="b"><b>1</b></span>"#),
            (VirtualNode::span("").children([bold("2"), bold("3"), bold("")]), "<span><b>2</b><b>3</b><b></b></span>"),
            (VirtualNode::span("").children([VirtualNode::new("i"), bold("3")]), "<span><i></i><b>3</b></span>"),
        ]
    }

    #[wasm_bindgen_test]
    fn any_node_can_be_patched_into_any_other() {
        for (old, _) in samples() {
            for (new, html) in samples() {
                assert_eq!(new.patch(old.build(), &old).unchecked_into::<Element>().outer_html(), html);
            }
        }
    }

    #[wasm_bindgen_test]
    fn a_child_that_changes_keeps_its_element() {
        let [old, new] = ["1", "2"].map(|text| VirtualNode::row().child(VirtualNode::cell("").text(text)));
        let row = old.build();
        let cell = row.first_child().unwrap();
        assert_eq!(new.patch(row, &old).first_child().unwrap(), cell);
        assert_eq!(cell.text_content().unwrap(), "2");
    }

    #[wasm_bindgen_test]
    fn only_the_nodes_that_differ_have_a_cost() {
        let [old, new] =
            [["1", "2"], ["1", "3"]].map(|texts| VirtualNode::row().children(texts.map(VirtualNode::plain)));
        assert_eq!([None, Some(&old), Some(&new)].map(|old| new.cost(old)), [3, 1, 0]);
    }
}
