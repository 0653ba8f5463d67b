//! The Graph: the basic blocks of one function. The page lays them out.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use serde::Serialize;

use super::message::{messages, requests};
use crate::analysis::flow::Flow;
use crate::analysis::flow::graph::{Block, Edge, Graph};
use crate::api::{CodeAddress, CodePart};
use crate::object::{SymbolKind, demangle};
use crate::sliced::at_once;
use crate::syntax::Listing;
use crate::text::{clipped, grouped};
use crate::view::*;

/// The time that a layout takes grows faster than the graph.
const MAX_BLOCKS: usize = 1000;
/// Of a longer block, so many instructions are shown from each end.
const SHOWN_FROM_EACH_END: usize = 2;
const MAX_NAME: usize = 200;

requests! {
    GetGraph => GraphView;
    GetGraphBlocks => String;
}

messages! {
    /// Of the function that holds the `selected` row, else the followed wave, else the entry.
    pub struct GetGraph {
        pub selected: Option<usize>,
    }

    #[derive(Default)]
    pub struct GraphView {
        /// Changes when the blocks do.
        pub key: u64,
        /// The function's name, if it has one.
        pub function: Option<String>,
        /// Why there are no blocks.
        pub absent: Option<String>,
        /// How often each block has been entered, up to the present step.
        pub runs: Vec<u64>,
        /// The block of the followed wave, and that of the selected row.
        pub current: Option<usize>,
        pub selected: Option<usize>,
    }

    /// Those of the last [`GetGraph`], as the JSON that `js/graph/types.ts` describes.
    pub struct GetGraphBlocks;
}

#[derive(Serialize)]
struct BlockJson {
    /// In the listing.
    row: usize,
    title: String,
    /// In the source that the program was compiled from.
    place: Option<String>,
    instructions: usize,
    lines: Vec<String>,
    edges: Vec<EdgeJson>,
}

#[derive(Serialize)]
struct EdgeJson {
    to: usize,
    kind: &'static str,
}

/// What stays the same for as long as the code does.
pub(super) struct FunctionGraph {
    range: Range<u64>,
    blocks: Vec<Range<u64>>,
    json: String,
    key: u64,
}

fn site(address: u64) -> CodeAddress {
    CodeAddress { part: CodePart::Program, address }
}

impl Session {
    fn function_graph(&self, range: Range<u64>) -> Result<FunctionGraph, Failure> {
        let program = self.code()?.program();
        let listing = Listing::of_range(program, range.clone());
        let flow = Flow::of_listing(program, &listing);
        let graph = at_once(Graph::new(&flow, |_| false));
        let drawn = graph.blocks.iter().filter(|_| graph.blocks.len() <= MAX_BLOCKS);
        let json = serde_json::json!(Vec::from_iter(drawn.map(|it| self.block_json(it, &listing, &flow)))).to_string();
        let addresses = |it: &Block| flow.nodes[it.nodes.start].address..flow.nodes[it.nodes.end - 1].end();
        let key = BuildHasherDefault::<DefaultHasher>::default().hash_one(&json);
        Ok(FunctionGraph { range, blocks: graph.blocks.iter().map(addresses).collect(), json, key })
    }

    fn block_json(&self, Block { nodes, edges }: &Block, listing: &Listing, flow: &Flow) -> BlockJson {
        let row_of = |node: usize| self.rows.row_of(site(flow.nodes[node].address));
        let text = |node| row_of(node).map(|row| clipped(&self.rows.text(row), MAX_NAME).into()).unwrap_or_default();
        let (head, tail) = (nodes.start + SHOWN_FROM_EACH_END, nodes.end.saturating_sub(SHOWN_FROM_EACH_END));
        let lines = match tail.saturating_sub(head) {
            0 | 1 => nodes.clone().map(text).collect(),
            hidden => {
                let gap = format!("… {} more", grouped(hidden as u64));
                (nodes.start..head).map(text).chain([gap]).chain((tail..nodes.end).map(text)).collect()
            }
        };
        let edge = |&Edge { to, is_taken, is_back }: &Edge| EdgeJson {
            to,
            kind: if is_back {
                "back"
            } else if is_taken {
                "taken"
            } else {
                "next"
            },
        };
        let address = flow.nodes[nodes.start].address;
        let label = listing.labels_at(address).next().map(|label| clipped(&demangle(label), MAX_NAME).into());
        BlockJson {
            row: row_of(nodes.start).unwrap_or(0),
            title: label.unwrap_or_else(|| format!("{address:04X}")),
            place: self.place_of(site(address)).map(|place| place.label),
            instructions: nodes.len(),
            lines,
            edges: edges.iter().map(edge).collect(),
        }
    }
}

impl Handle for GetGraph {
    fn handle(self, session: &mut Session) -> Result<GraphView, Failure> {
        let absent = |why: String| Ok(GraphView { absent: Some(why), ..GraphView::default() });
        let Ok(code) = &session.code else { return absent("The basic blocks appear here.".into()) };
        let is_listed = |it: &CodeAddress| it.part == CodePart::Program && session.rows.row_of(*it).is_some();
        let [selected, current] =
            [self.selected.and_then(|row| session.rows.site_from(row)), session.followed_pc().map(CodeAddress::of_pc)]
                .map(|site| site.filter(is_listed).map(|site| site.address));
        let (program, address) = (code.program(), selected.or(current).unwrap_or(code.loaded.entry));
        let above = program.symbols[..program.symbols.partition_point(|it| it.address <= address)].iter();
        let function = above.rev().find(|symbol| symbol.kind == SymbolKind::Function);
        let function = function.map(|it| (it, program.function_range(it.address))).filter(|it| it.1.contains(&address));
        let (name, listed) = (function.as_ref().map(|(it, _)| demangle(&it.name)), &code.loaded.range);
        let range = function.map_or(listed.clone(), |(_, own)| own.start.max(listed.start)..own.end.min(listed.end));

        let known = session.graph.take().filter(|graph| graph.range == range);
        let graph = known.map_or_else(|| session.function_graph(range), Ok)?;
        let (graph, debugger) = (&*session.graph.insert(graph), session.debugger.as_ref().ok());
        let block_at =
            |address: Option<u64>| address.and_then(|it| graph.blocks.iter().position(|own| own.contains(&it)));
        let runs = |block: &Range<u64>| debugger.map_or(0, |debugger| debugger.count(site(block.start).pc()));
        match graph.blocks.len() {
            0 => absent("The basic blocks appear here.".into()),
            count if count > MAX_BLOCKS => {
                let [count, limit] = [count, MAX_BLOCKS].map(|number| grouped(number as u64));
                absent(format!("This function has {count} basic blocks, and the graph draws up to {limit}."))
            }
            _ => Ok(GraphView {
                key: graph.key,
                function: name,
                absent: None,
                runs: graph.blocks.iter().map(runs).collect(),
                current: block_at(current),
                selected: block_at(selected),
            }),
        }
    }
}

impl Handle for GetGraphBlocks {
    fn handle(self, session: &mut Session) -> Result<String, Failure> {
        Ok(session.graph.as_ref().map_or("[]", |graph| &graph.json).into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn blocks(session: &mut Session, field: &str) -> Value {
        let blocks: Vec<Value> = serde_json::from_str(&session.send(GetGraphBlocks)).unwrap();
        blocks.into_iter().map(|block| block[field].clone()).collect()
    }

    #[test]
    fn a_loop_has_a_back_edge_and_a_block_that_is_out_of_line_has_none() {
        let source = "s_mov_b32 s0, 3\nagain: s_sub_u32 s0, s0, 1\ns_cmp_lg_u32 s0, 0\ns_cbranch_scc1 again\n\
                      s_branch aside\ndone: s_endpgm\naside: s_branch done";
        let mut session = Session::with(source, "gfx900", r#"{"grid": [64]}"#);
        session.go(RunCommand::Seek(10));
        let view = session.send(GetGraph { selected: Some(2) });
        assert_eq!((view.runs, view.current, view.selected), (vec![1, 3, 0, 0, 0], Some(2), Some(1)));
        assert_eq!(blocks(&mut session, "title"), json!(["0000", "again", "0010", "done", "aside"]));
        let edge = |to, kind| json!({"to": to, "kind": kind});
        let edges =
            json!([[edge(1, "next")], [edge(2, "next"), edge(1, "back")], [edge(4, "taken")], [], [edge(3, "taken")]]);
        assert_eq!(blocks(&mut session, "edges"), edges);

        session.send(SetText { text: "s_nop 0\n".repeat(40).into() });
        assert_ne!(session.send(GetGraph { selected: None }).key, view.key);
        assert_eq!(blocks(&mut session, "lines"), json!([["s_nop 0", "s_nop 0", "… 36 more", "s_nop 0", "s_nop 0"]]));
    }

    #[test]
    fn the_graph_follows_the_wave_into_a_function() {
        let source = ".type k,@function\nk: s_call_b64 s[4:5], f\ns_endpgm\n.type f,@function\nf: s_setpc_b64 s[4:5]";
        let mut session = Session::with(source, "gfx900", "{}");
        assert_eq!(session.send(GetGraph { selected: None }).function.as_deref(), Some("k"));
        session.go(RunCommand::Step);
        assert_eq!(session.send(GetGraph { selected: None }).function.as_deref(), Some("f"));
        assert_eq!(session.send(GetGraph { selected: Some(1) }).current, None);
    }
}
