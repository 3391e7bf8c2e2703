//! Finds the property that a saved result is about.

use rustc_hash::FxHashMap;

use super::Standing;
use super::finding::Judgement;
use super::output::{SavedResult, title};
use crate::model::{Model, Property};
use crate::syntax::Diagnostic;

/// A model's properties by their echo. Formulas that parse alike echo alike.
pub struct Catalogue(FxHashMap<String, Vec<usize>>);

impl Catalogue {
    pub fn new(model: &Model) -> Self {
        let mut catalogue = Self(FxHashMap::default());
        for index in model.report_order() {
            let property = &model.properties[index];
            catalogue.add(&property_title(property), index);
            // `prop_print_method` can put the index or the name in place of the formula.
            catalogue.add(&format!("[{index}]"), index);
            if let Some(name) = &property.name {
                catalogue.add(&format!("'{name}'"), index);
            }
        }
        catalogue
    }

    /// The properties that `result` may be about: at least one, and more if they echo alike. One
    /// that the model does not declare is added to it.
    pub fn find(
        &mut self,
        model: &mut Model,
        result: &SavedResult,
    ) -> Result<Vec<usize>, Judgement> {
        // The text goes first, as an echo can parse to another formula: `x mod (y * z)` loses its
        // parentheses.
        if let Some(found) = self.look_up(model, result, &result.title()) {
            return Ok(found);
        }
        if is_label(&result.formula) {
            let reason = "the model has no such property, and the output gives no formula";
            return Err((Standing::Undecided, reason.to_owned()));
        }
        let (mut parsed, mut errors) = (Vec::new(), Vec::new());
        for &kind in result.kinds {
            match model.parse_property(kind, &result.formula, result.instance.as_deref()) {
                Ok(property) => parsed.push(property),
                Err(diagnostics) => errors.extend(diagnostics.into_iter().next()),
            }
        }
        let mut echoes = parsed.iter().map(property_title);
        if let Some(found) = echoes.find_map(|echo| self.look_up(model, result, &echo)) {
            return Ok(found);
        }
        let Some(property) = parsed.into_iter().next() else {
            // The logic in which the formula was written is the one that reads furthest into it.
            let reach = |error: &Diagnostic| {
                let place = model.sources.locate(error.labels.first()?.0);
                Some((place.line, place.column))
            };
            let furthest = errors.iter().rev().max_by_key(|error| reach(error));
            let cause = furthest.map_or("", |error| &error.message);
            return Err((
                Standing::Differs,
                format!("not a property of this model: {cause}"),
            ));
        };
        let index = model.properties.len();
        self.add(&property_title(&property), index);
        model.properties.push(property);
        Ok(vec![index])
    }

    fn add(&mut self, title: &str, index: usize) {
        self.0.entry(key(title)).or_default().push(index);
    }

    fn look_up(&self, model: &Model, result: &SavedResult, title: &str) -> Option<Vec<usize>> {
        let mut found = self.0.get(&key(title))?.clone();
        found.retain(|&index| result.kinds.contains(&model.properties[index].kind));
        (!found.is_empty()).then_some(found)
    }
}

pub fn property_title(property: &Property) -> String {
    title(&property.text, property.instance.as_deref())
}

fn is_label(formula: &str) -> bool {
    formula.starts_with('\'') || formula.trim_matches(['[', ']']).parse::<usize>().is_ok()
}

fn key(title: &str) -> String {
    title
        .split_whitespace()
        .flat_map(|word| [word, " "])
        .collect()
}
