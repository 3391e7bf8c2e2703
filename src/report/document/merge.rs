//! Reads documents back, and joins the results of separate runs.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use serde_json::Deserializer;

use super::{Document, ModelResults, PropertyResult, SCHEMA_VERSION};

#[derive(Deserialize)]
struct Header {
    schema_version: u32,
}

impl Document {
    /// Reads one or more documents that follow one another.
    pub fn read_all(bytes: &[u8]) -> Result<Vec<Self>, String> {
        let text = String::from_utf8_lossy(bytes);
        let text = text.trim_start_matches('\u{feff}');
        let foreign = |error| format!("this is not the output of `rusmv --json`: {error}");
        for header in Deserializer::from_str(text).into_iter::<Header>() {
            let version = header.map_err(foreign)?.schema_version;
            if version != SCHEMA_VERSION {
                return Err(format!(
                    "its schema has version {version}, and this rusmv reads version {SCHEMA_VERSION}"
                ));
            }
        }
        let documents: Result<Vec<Self>, _> = Deserializer::from_str(text).into_iter().collect();
        match documents.map_err(foreign)? {
            documents if documents.is_empty() => Err("it holds no results".into()),
            documents if documents.iter().any(Self::has_broken_graph) => {
                Err("a state graph refers to a state that it lacks".into())
            }
            documents => Ok(documents),
        }
    }

    fn has_broken_graph(&self) -> bool {
        let mut graphs = self.models.iter().flat_map(|model| &model.graph);
        graphs.any(|graph| !graph.is_well_formed())
    }

    /// Results for the same file name are joined. Models are sorted by name and properties by
    /// index, so the order in which runs end does not show.
    pub fn merge(documents: impl IntoIterator<Item = Self>) -> Result<Self, String> {
        let mut runs: IndexMap<String, Vec<ModelResults>> = IndexMap::new();
        for run in documents.into_iter().flat_map(|document| document.models) {
            runs.entry(run.file.clone()).or_default().push(run);
        }
        runs.sort_keys();
        let models = runs.into_iter().map(|(file, runs)| join(file, runs));
        models.collect::<Result<_, _>>().map(Self::new)
    }
}

fn join(file: String, runs: Vec<ModelResults>) -> Result<ModelResults, String> {
    let mut whole = ModelResults::default();
    let (mut properties, mut diagnostics) = (BTreeMap::new(), IndexSet::new());
    for run in runs {
        if run.digest.is_some() && whole.digest.is_some() && run.digest != whole.digest {
            return Err(format!("the results are for different versions of {file}"));
        }
        whole.digest = whole.digest.or(run.digest);
        whole.satisfying = whole.satisfying.or(run.satisfying);
        whole.graph = whole.graph.or(run.graph);
        whole.deadlocks = whole.deadlocks.or(run.deadlocks);
        whole.property_count = whole.property_count.max(run.property_count);
        whole.reachable = whole.reachable.or(run.reachable);
        diagnostics.extend(run.diagnostics);
        for property in run.properties {
            match properties.entry(property.index) {
                Entry::Vacant(slot) => drop(slot.insert(property)),
                Entry::Occupied(mut slot) => keep_better(slot.get_mut(), property, &file)?,
            }
        }
    }
    Ok(ModelResults {
        file,
        properties: properties.into_values().collect(),
        diagnostics: diagnostics.into_iter().collect(),
        ..whole
    })
}

fn keep_better(kept: &mut PropertyResult, other: PropertyResult, file: &str) -> Result<(), String> {
    let (index, first, second) = (kept.index, kept.answer(), other.answer());
    if kept.is_decided() && other.is_decided() && first != second {
        return Err(format!(
            "property {index} of {file} is {first} in one result and {second} in another"
        ));
    }
    let worth =
        |result: &PropertyResult| (result.verdict, result.trace.is_some(), result.vacuity.len());
    if worth(&other) > worth(kept) {
        *kept = other;
    }
    Ok(())
}
