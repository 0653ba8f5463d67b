//! C++ names as linkers mangle them, and as users type them.

/// A C++ name as its author wrote it. Any other name stays as it is.
pub fn demangle(name: &str) -> String {
    let readable = || cpp_demangle::Symbol::new(name).ok()?.demangle().ok();
    name.starts_with("_Z").then(readable).flatten().unwrap_or_else(|| name.into())
}

/// Whether a user who says `wanted` may mean the symbol `name`. Of a C++ name they may leave out the namespaces, the
/// template arguments, the parameters and any blanks.
pub fn is_called(name: &str, wanted: &str) -> bool {
    if name == wanted || !name.starts_with("_Z") {
        return name == wanted;
    }
    let wanted = plain(wanted);
    // A library has too many names to demangle them all, and mangling keeps each identifier but an operator's.
    let identifier = qualified_name(&wanted).rsplit("::").next().unwrap_or_default();
    if !name.contains(identifier) && !identifier.contains("operator") {
        return false;
    }
    let full = plain(&demangle(name));
    let inner_scopes = qualified_name(&full).match_indices("::").map(|(at, mark)| at + mark.len());
    let mut endings = [0].into_iter().chain(inner_scopes).filter_map(|start| full[start..].strip_prefix(&wanted));
    endings.any(|rest| rest.is_empty() || rest.starts_with(['(', '<']))
}

/// Without what tells no two kernels apart, and what demanglers and profilers spell differently.
fn plain(name: &str) -> String {
    let name = name.strip_prefix("void ").unwrap_or(name).trim_end_matches(" [clone .kd]");
    let name = name.replace("(anonymous namespace)::", "").replace(' ', "");
    name.split_inclusive(['<', ',', '>']).map(without_type_of_number).collect()
}

/// `512,` for `(unsignedint)512,` and for `512u,`.
fn without_type_of_number(argument: &str) -> String {
    let value = argument.strip_prefix('(').and_then(|cast| cast.split_once(')')).map_or(argument, |(_, value)| value);
    let is_number = value.starts_with(|first: char| first.is_ascii_digit() || first == '-');
    if is_number { value.replace(['u', 'l'], "") } else { argument.into() }
}

/// What comes before the template arguments and the parameters.
fn qualified_name(name: &str) -> &str {
    name.split(['<', '(']).next().unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_be_given_in_part() {
        let name = "_ZN4demo5scaleIfLi1EEEvPT_i";
        let whole = "void demo::scale<float, 1>(float*, int)";
        for wanted in [name, whole, "scale", "demo::scale", "scale<float,1>", "scale<float, 1>(float *, int)"] {
            assert!(is_called(name, wanted), "{wanted}");
        }
        for wanted in ["demo", "cale", "scal", "scale<double, 1>", "other::scale", "float", ""] {
            assert!(!is_called(name, wanted), "{wanted}");
        }
        assert!(is_called("_ZN12_GLOBAL__N_14fillEPi", "fill"));
    }

    #[test]
    fn a_name_may_be_given_as_a_profiler_prints_it() {
        assert!(is_called("_Z3sumILj512ELm2EEvPi", "void sum<512u, 2ul>(int*) [clone .kd]"));
        assert!(!is_called("_Z3sumILj512ELm2EEvPi", "sum<51, 2>"));
    }
}
