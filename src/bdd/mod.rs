//! The BDD engine, on CUDD.

pub mod cudd;

pub fn knob(name: &'static str, default: u64) -> u64 {
    static KNOBS: std::sync::OnceLock<Vec<(String, u64)>> = std::sync::OnceLock::new();
    let knobs = KNOBS.get_or_init(|| {
        std::env::vars()
            .filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_owned(), v.parse().ok()?)))
            .collect()
    });
    knobs.iter().find(|k| k.0 == name).map_or(default, |k| k.1)
}

#[allow(clippy::print_stderr)]
pub fn log(text: String) {
    static START: std::sync::OnceLock<std::time::Instant> = std::sync::OnceLock::new();
    if knob("LOG", 0) > 0 {
        eprintln!(
            "[{:7.3}] {text}",
            START
                .get_or_init(std::time::Instant::now)
                .elapsed()
                .as_secs_f64()
        );
    }
}
