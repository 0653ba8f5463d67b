//! The target menu: each processor, with the names that people know it by.

use crate::isa::Processor;
use crate::view::MenuOption;

/// The best-known products only.
const PRODUCTS: [(&str, &str); 16] = [
    ("gfx701", "Hawaii"),
    ("gfx803", "Fiji, Polaris"),
    ("gfx900", "Vega, MI25"),
    ("gfx906", "MI50, MI60"),
    ("gfx908", "MI100"),
    ("gfx90a", "MI210, MI250X"),
    ("gfx942", "MI300A, MI300X, MI325X"),
    ("gfx950", "MI350X, MI355X"),
    ("gfx1010", "RX 5700"),
    ("gfx1030", "RX 6800, RX 6900"),
    ("gfx1100", "RX 7900"),
    ("gfx1101", "RX 7700, RX 7800"),
    ("gfx1102", "RX 7600"),
    ("gfx1151", "Ryzen AI Max"),
    ("gfx1200", "RX 9060"),
    ("gfx1201", "RX 9070"),
];

pub fn all() -> Vec<MenuOption> {
    let choice = |processor: &Processor| {
        let products = PRODUCTS.iter().find(|(name, _)| *name == processor.name).map(|(_, products)| *products);
        let names: Vec<_> = processor.family.features().architecture.into_iter().chain(products).collect();
        MenuOption { id: processor.name.into(), label: names.join(": ") }
    };
    Processor::all().iter().map(choice).collect()
}
