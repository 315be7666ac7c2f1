//! Enforces the layer order of `lib.rs`, which rules out import cycles between top-level modules.

use itertools::Itertools;
use proc_macro2::{TokenStream, TokenTree};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Compiled only for tests, so any layer may import it.
const TEST_SUPPORT: &str = "test_support";

fn tokenise(source: &str) -> Vec<TokenTree> {
    source.parse::<TokenStream>().expect("the source is valid Rust").into_iter().collect()
}

fn is_keyword(token: &TokenTree, keyword: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == keyword)
}

/// Returns `tokens` without a leading `::`, if they have one.
fn strip_separator(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    let is_colon = |token: &_| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ':');
    let (separator, rest) = tokens.split_at_checked(2)?;
    separator.iter().all(is_colon).then_some(rest)
}

/// Adds to `imports` the first segment of each path in `tokens` that starts at the crate root.
/// `depth` is the number of modules between the root and `tokens`.
fn collect_imports(tokens: &[TokenTree], depth: usize, imports: &mut BTreeSet<String>) {
    for (index, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            let is_module = index >= 2 && is_keyword(&tokens[index - 2], "mod");
            let inner = group.stream().into_iter().collect_vec();
            collect_imports(&inner, depth + usize::from(is_module), imports);
        }
        let strip_prefix = |keyword, count| {
            (0..count).try_fold(&tokens[index..], |rest, _| {
                rest.first().filter(|first| is_keyword(first, keyword))?;
                strip_separator(&rest[1..])
            })
        };
        match strip_prefix("crate", 1).or_else(|| strip_prefix("super", depth)) {
            Some([TokenTree::Group(list), ..]) => {
                let list = list.stream().into_iter().map(|token| token.to_string()).collect_vec();
                let paths = list.split(|token| token == ",");
                imports.extend(paths.filter_map(|path| path.first().cloned()));
            }
            Some([segment, ..]) => _ = imports.insert(segment.to_string()),
            _ => {}
        }
    }
}

/// Returns the names that `source` imports from the crate root, other than the `allowed` ones.
fn find_violations(source: &str, depth: usize, allowed: &[String]) -> Vec<String> {
    let mut imports = BTreeSet::new();
    collect_imports(&tokenise(source), depth, &mut imports);
    imports.into_iter().filter(|name| name != TEST_SUPPORT && !allowed.contains(name)).collect()
}

fn list_files(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { list_files(&path) } else { vec![path] }).collect()
}

#[test]
fn modules_import_only_earlier_layers() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let tokens = tokenise(&fs::read_to_string(root.join("lib.rs")).unwrap());
    let declarations = tokens.iter().tuple_windows().filter(|(first, _)| is_keyword(first, "mod"));
    let layers = declarations.map(|(_, name)| name.to_string()).collect_vec();

    let mut files = list_files(&root);
    files.retain(|file| file.extension() == Some("rs".as_ref()) && *file != root.join("lib.rs"));
    let mut violations = Vec::new();
    let mut checked_layers = BTreeSet::new();
    for file in files {
        let relative = file.strip_prefix(&root).unwrap().with_extension("");
        let modules = relative.iter().filter(|&segment| segment != "mod").collect_vec();
        let layer = layers.iter().position(|name| modules[0] == name.as_str());
        let layer = layer.unwrap_or_else(|| panic!("lib.rs does not declare {:?}", modules[0]));
        let source = fs::read_to_string(&file).unwrap();
        let imports = find_violations(&source, modules.len(), &layers[..=layer]);
        violations.extend(imports.iter().map(|name| format!("{} -> {name}", relative.display())));
        checked_layers.insert(layer);
    }
    assert_eq!(checked_layers.len(), layers.len());
    assert!(violations.is_empty(), "imports against the order in lib.rs: {violations:#?}");
}

#[test]
fn every_form_of_import_is_detected() {
    let allowed = ["lower".to_owned()];
    for source in [
        "use crate::upper::Item;",
        "use crate::{lower::{Item, other}, upper};",
        "fn run() { assert!(crate::upper::is_valid()); }",
        "use super::super::upper::Item;",
        "mod tests { use super::super::super::upper; }",
    ] {
        assert_eq!(find_violations(source, 2, &allowed), ["upper"], "{source}");
    }
}

#[test]
fn comments_and_sibling_imports_are_not_violations() {
    let source = "/// See [`crate::upper`].
        pub(crate) use super::sibling;
        mod tests { use super::super::sibling; }";
    assert_eq!(find_violations(source, 2, &[]), [""; 0]);
}
