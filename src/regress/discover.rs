//! Finds the models under the paths that the user names.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

/// The files that are named, and the `.smv` files under the folders, in order. Hidden folders and
/// links to folders are not entered.
pub fn find_models(paths: &[PathBuf]) -> Result<BTreeSet<PathBuf>, String> {
    let mut models = BTreeSet::new();
    let mut pending = paths.to_vec();
    while let Some(path) = pending.pop() {
        visit(&path, &mut pending, &mut models)
            .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    }
    Ok(models)
}

fn visit(
    path: &Path,
    pending: &mut Vec<PathBuf>,
    models: &mut BTreeSet<PathBuf>,
) -> io::Result<()> {
    if !fs::metadata(path)?.is_dir() {
        models.insert(path.to_owned());
        return Ok(());
    }
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let found = entry.path();
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        } else if entry.file_type()?.is_dir() {
            pending.push(found);
        } else if found
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("smv"))
        {
            models.insert(found);
        }
    }
    Ok(())
}

/// The model's path, with `suffix` in place of its extension.
pub fn saved_path(model: &Path, suffix: &str) -> PathBuf {
    let mut name = model.file_stem().unwrap_or_default().to_owned();
    name.push(suffix);
    model.with_file_name(name)
}
