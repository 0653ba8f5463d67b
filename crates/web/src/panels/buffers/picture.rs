//! A tensor copy as a picture: the tile on its tensor, with the part that overhangs, and its rows in LDS.

use leptos::prelude::*;
use wavestep_core::view::{Band, LdsPart, LdsPartKind, LdsRow, TilePicture};

/// With more bands on an axis, their sizes would run into one another.
const MOST_LABELS: usize = 6;

pub fn picture(picture: &TilePicture) -> AnyView {
    let outside = if picture.stores { "outside the tensor: not stored" } else { "outside the tensor: zeros" };
    let has = |kind| picture.lds_rows.iter().flat_map(|row| &row.parts).any(|part| part.kind == kind);
    let overhangs = picture.columns.iter().chain(&picture.rows).any(|band| band.in_tile && !band.in_tensor);
    let keys = [
        ("data", "copied", true),
        ("outside", outside, overhangs || has(LdsPartKind::Outside)),
        ("padding", "padding", has(LdsPartKind::Padding)),
        ("past-end", "past the end of LDS", has(LdsPartKind::PastEnd)),
    ];
    let key = |(class, words, _): (&'static str, &'static str, bool)| view! { <li><i class=class />{words}</li> };
    let widest = picture.lds_rows.iter().map(|row| row.parts.iter().map(|part| part.bytes).sum::<u64>()).max();
    view! {
        <div class="tile-picture" role="group" aria-label="Picture of the tile">
            <figure>{tensor(picture)} <figcaption>{picture.tensor_caption.clone()}</figcaption></figure>
            <figure>
                <div class="lds mono">
                    {picture.lds_rows.iter().map(|row| lds_row(row, widest.unwrap_or(1), outside)).collect_view()}
                </div>
                <figcaption>{picture.lds_caption.clone()}</figcaption>
            </figure>
            <ul class="key">{keys.into_iter().filter(|key| key.2).map(key).collect_view()}</ul>
        </div>
    }
    .into_any()
}

fn tensor(TilePicture { columns, rows, .. }: &TilePicture) -> AnyView {
    let tracks = |bands: &[Band]| -> String {
        bands.iter().fold("auto".into(), |tracks, band| format!("{tracks} minmax(0, {}fr)", band.weight))
    };
    let label = |bands: &[Band], band: &Band| {
        view! { <span>{(bands.len() <= MOST_LABELS).then(|| band.elements.to_string())}</span> }
    };
    let cell = |column: &Band, row: &Band| {
        let class = match (column.in_tile && row.in_tile, column.in_tensor && row.in_tensor) {
            (true, true) => "data",
            (true, false) => "outside",
            (false, true) => "rest",
            (false, false) => "",
        };
        view! { <i class=class title=format!("{} × {}", column.elements, row.elements) /> }
    };
    let line = |row: &Band| (label(rows, row), columns.iter().map(|column| cell(column, row)).collect_view());
    let [(wide, wide_inside), (high, high_inside)] = [columns, rows].map(|bands| covered(bands));
    view! {
        <div
            class="tensor mono" role="img"
            aria-label=format!("The tile covers {wide} × {high} elements, and {wide_inside} × {high_inside} are in the tensor")
            style:grid-template-columns=tracks(columns) style:grid-template-rows=tracks(rows)
        >
            <span /> {columns.iter().map(|column| label(columns, column)).collect_view()}
            {rows.iter().map(line).collect_view()}
        </div>
    }
    .into_any()
}

/// The elements of an axis that the tile covers, and those of them that are in the tensor.
fn covered(bands: &[Band]) -> (u64, u64) {
    let of_tile = bands.iter().filter(|band| band.in_tile);
    (of_tile.clone().map(|band| band.elements).sum(), of_tile.filter(|it| it.in_tensor).map(|it| it.elements).sum())
}

fn lds_row(row: &LdsRow, widest: u64, outside: &'static str) -> AnyView {
    let look = |part: &LdsPart| {
        let (class, words) = match part.kind {
            LdsPartKind::Data => ("data", "copied"),
            LdsPartKind::Outside => ("outside", outside),
            LdsPartKind::Padding => ("padding", "padding"),
            LdsPartKind::PastEnd => ("past-end", "past the end of LDS"),
        };
        (class, format!("{} bytes {words}", part.bytes))
    };
    let part = |part: &LdsPart| {
        let ((class, title), share) = (look(part), 100.0 * part.bytes as f64 / widest as f64);
        view! { <i class=class title=title style:width=format!("{share:.2}%") /> }
    };
    let words: Vec<_> = row.parts.iter().map(|part| look(part).1).collect();
    view! {
        {row.follows_gap.then(|| view! { <span class="gap">"⋮"</span> })}
        <span>{row.label.clone()}</span>
        <span>{format!("+{:#x}", row.address)}</span>
        <div role="img" aria-label=words.join(", ")>{row.parts.iter().map(part).collect_view()} {row.is_cut.then_some("…")}</div>
    }
    .into_any()
}
