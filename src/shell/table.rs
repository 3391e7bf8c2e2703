//! Every command: its options, its help and what it runs.

use std::fmt;

use super::arguments::Arguments;
use super::console::Console;
use super::work::Work;
use super::{
    Done, Shell, basics, bounded, build, checks, properties, simulation, states, symbols, traces,
};
use rusmv::model::PropertyKind::{Compute, Ctl, Invariant, Ltl, Psl};

pub struct Command {
    pub name: &'static str,
    /// Both help and the declaration of the options.
    pub usage: &'static str,
    pub summary: &'static str,
    pub action: Action,
}

#[derive(Clone, Copy)]
pub enum Action {
    Shell(fn(&mut Shell, &Arguments) -> Done),
    /// Needs a flattened model.
    Model(fn(&mut Work, &mut Console, &Arguments) -> Done),
    /// Needs `go_bmc`.
    Bounded(fn(&mut Work, &mut Console, &Arguments) -> Done),
    /// Tunes NuSMV, and can change no result.
    Tuning,
}

use Action::{Bounded, Model, Tuning};

const fn row(
    name: &'static str,
    usage: &'static str,
    summary: &'static str,
    action: Action,
) -> Command {
    Command {
        name,
        usage,
        summary,
        action,
    }
}

const fn own(
    name: &'static str,
    usage: &'static str,
    summary: &'static str,
    run: fn(&mut Shell, &Arguments) -> Done,
) -> Command {
    row(name, usage, summary, Action::Shell(run))
}

/// A usage line that starts with the ways to choose properties.
macro_rules! choosing {
    ($rest:literal) => {
        concat!(
            "[-n index | -p formula | -P name] ",
            $rest,
            " [IN] [instance]"
        )
    };
}

const CHECK: &str = choosing!("[-m | -o file]");
const PSL_BMC: &str = choosing!("[-k steps] [-l loopback] [-1] [-c] [-N] [-m | -o file]");
const PICK: &str = "[-v] [-r | -i] [-a] [-c constraint | -s trace.state] [-S seed]";
const SIMULATE: &str =
    "[-p | -v] [-r | -i] [-a] [-c constraint | -t constraint] [-k steps] [-S seed] [steps]";
const EXECUTE: &str = "[-v] [-r] [-m | -o file] [-e engine] [-a] [trace]";
const NO_EFFECT: &str = "Accepted and ignored: rusmv tunes itself";

#[rustfmt::skip]
pub const COMMANDS: &[Command] = &[
    row("add_property", "[-c | -l | -i | -s | -q] [-p formula] [-n name] [IN] [instance]", "Add a CTL, LTL, invariant, PSL or COMPUTE property", Model(properties::add)),
    own("alias", "[name [command...]]", "Define or list aliases", basics::alias),
    row("bmc_inc_simulate", SIMULATE, "The same as simulate", Bounded(simulation::bmc_simulate)),
    row("bmc_pick_state", PICK, "The same as pick_state", Bounded(|w, c, a| simulation::pick_state(w, c, a, simulation::BMC))),
    row("bmc_setup", "[-f]", "Allow the bounded commands", Model(build::bmc_setup)),
    row("bmc_simulate", SIMULATE, "The same as simulate", Bounded(simulation::bmc_simulate)),
    row("bmc_simulate_check_feasible_constraints", "[-q] [-c constraint]", "Tell whether a step from the current state can meet each -c", Bounded(simulation::check_feasible)),
    row("build_boolean_model", "[-f]", "The step before bmc_setup", Model(build::build_boolean_model)),
    row("build_flat_model", "", "A step of go; the work is done when a check needs it", Model(|_, _, _| Ok(()))),
    row("build_model", "[-f] [-m method]", "A step of go; the work is done when a check needs it", Model(|_, _, _| Ok(()))),
    row("check_compute", CHECK, "Work out COMPUTE properties", Model(|w, c, a| checks::check_kind(w, c, a, Compute))),
    row("check_ctlspec", CHECK, "Check CTL properties", Model(|w, c, a| checks::check_kind(w, c, a, Ctl))),
    row("check_fsm", "[-m | -o file]", "Look for states with no successor", Model(states::check_fsm)),
    row("check_invar", choosing!("[-m | -o file] [-s strategy] [-e heuristic] [-j heuristic] [-t number] [-k number]"), "Check invariants", Model(|w, c, a| checks::check_kind(w, c, a, Invariant))),
    row("check_invar_bmc", choosing!("[-a algorithm] [-k steps] [-e] [-s]"), "Prove invariants by induction: classic or een-sorensson", Bounded(|w, c, a| bounded::check_invariants(w, c, a, "bmc_invar_alg"))),
    row("check_invar_bmc_inc", choosing!("[-a algorithm] [-k steps] [-K stride] [-s strategy]"), "Check invariants up to a bound: dual, zigzag or falsification", Bounded(|w, c, a| bounded::check_invariants(w, c, a, "bmc_inc_invar_alg"))),
    row("check_ltlspec", CHECK, "Check LTL properties", Model(|w, c, a| checks::check_kind(w, c, a, Ltl))),
    row("check_ltlspec_bmc", choosing!("[-k steps] [-l loopback]"), "Search for LTL counterexamples up to a bound", Bounded(bounded::check_ltl)),
    row("check_ltlspec_bmc_inc", choosing!("[-k steps] [-l loopback]"), "The same as check_ltlspec_bmc", Bounded(bounded::check_ltl)),
    row("check_ltlspec_bmc_onepb", choosing!("[-k steps] [-l loopback]"), "Search for LTL counterexamples of exactly one length", Bounded(bounded::check_ltl_once)),
    row("check_ltlspec_sbmc", choosing!("[-k steps] [-l loopback] [-1]"), "The same as check_ltlspec_bmc; -1 tries one length only", Bounded(bounded::check_ltl)),
    row("check_ltlspec_sbmc_inc", choosing!("[-k steps] [-c] [-N]"), "Search up to a bound; -c also tries for a proof", Bounded(|w, c, a| bounded::check_telling_end(w, c, a, Ltl))),
    row("check_property", "[-n index | -P name | -p formula] [-c | -l | -i | -s | -q] [IN] [instance]", "Check properties of any kind", Model(checks::check_property)),
    row("check_pslspec", CHECK, "Check PSL properties", Model(|w, c, a| checks::check_kind(w, c, a, Psl))),
    row("check_pslspec_bmc", PSL_BMC, "Search for PSL counterexamples up to a bound", Bounded(bounded::check_psl)),
    row("check_pslspec_bmc_inc", PSL_BMC, "The same as check_pslspec_bmc", Bounded(bounded::check_psl)),
    row("check_pslspec_sbmc", PSL_BMC, "The same as check_pslspec_bmc", Bounded(bounded::check_psl)),
    row("check_pslspec_sbmc_inc", PSL_BMC, "Search up to a bound; -c also tries for a proof", Bounded(|w, c, a| bounded::check_telling_end(w, c, a, Psl))),
    row("clean_sexp2bdd_cache", "", NO_EFFECT, Tuning),
    row("compute", CHECK, "The same as check_compute", Model(|w, c, a| checks::check_kind(w, c, a, Compute))),
    row("compute_reachable", "[-k steps] [-t seconds]", "Find all reachable states, and print the diameter", Model(states::compute_reachable)),
    row("convert_property_to_invar", "[-n index | -P name | -p formula] [-c | -l]", "Add the invariant p for each property G p or AG p", Model(properties::convert_to_invariant)),
    row("dynamic_var_ordering", "[-d] [-e method] [-f method]", NO_EFFECT, Tuning),
    own("echo", "[-2] [-n] [-o file] [-a] [text...]", "Print text, on stderr (-2) or into a file", basics::echo),
    row("encode_variables", "[-i file] [-n]", "A step of go; -i reads an order of variables", Model(build::encode_variables)),
    row("execute_partial_traces", EXECUTE, "Fill in the values that a trace leaves out", Model(traces::complete)),
    row("execute_traces", EXECUTE, "Check that a trace is a run of the model", Model(traces::execute)),
    own("flatten_hierarchy", "[-d] [-e]", "A step of go, which looks for value errors", build::flatten_hierarchy),
    own("go", "[-f]", "Read and prepare the model", build::go),
    own("go_bmc", "[-f]", "The same as go, and allow the bounded commands", build::go_bmc),
    row("goto_state", "trace.state", "Start a new trace from a state of an old one", Model(simulation::goto_state)),
    own("help", "[-a] [-p] [command]", "List the commands, or describe one", basics::help),
    own("history", "[count]", "List the last lines typed", basics::history),
    row("pick_state", PICK, "Start a trace: first values, at random (-r) or by choice (-i)", Model(|w, c, a| simulation::pick_state(w, c, a, simulation::PLAIN))),
    row("print_bdd_stats", "", "Print the time of each phase and the peak of BDD nodes", Model(states::print_statistics)),
    row("print_current_state", "[-v]", "Print the label of the current state, and with -v its values", Model(simulation::print_current_state)),
    row("print_fair_states", "[-v] [-p formula]", "Count or list the fair states, or those that satisfy a CTL formula", Model(states::print_fair)),
    row("print_reachable_states", "[-v] [-d] [-o file]", "Count or list the reachable states; -d adds DEFINEs", Model(states::print_reachable)),
    own("print_usage", "", "The same as time", basics::time),
    own("process_model", "[-f] [-r] [-i file] [-m method]", "Read the model and check every property", build::process_model),
    own("quit", "[-s | -x]", "Leave the shell", basics::quit),
    own("read_model", "[-i file]", "Read a model", build::read_model),
    row("read_trace", "[-u] [-s] [-i file] [file]", "Read an XML trace; -u skips undefined names", Model(traces::read)),
    own("reset", "", "Forget the model, its properties and its traces", build::reset),
    own("set", "[name [value...]]", "Set or list variables", basics::set),
    row("set_bdd_parameters", "[-s]", NO_EFFECT, Tuning),
    row("show_dependencies", "[-k steps] [-e expression]", "Print the variables that a name or a condition depends on", Model(symbols::show_dependencies)),
    own("show_plugins", "[-n plugin | -a]", "List the layouts of traces", traces::show_plugins),
    row("show_property", "[-c | -l | -i | -q] [-u | -t | -f] [-n index | -P name] [-s] [-F format] [-m | -o file]", "List properties and their results", Model(properties::show)),
    row("show_traces", "[-v] [-t] [-d] [-p plugin] [-m | -o file] [-a] [trace.from:to]", "Print traces; -v adds unchanged values, -t counts traces", Model(traces::show)),
    row("show_vars", "[-s] [-f] [-i] [-v] [-t | -V | -D] [-m | -o file]", "List state, frozen and input variables, or DEFINEs (-D)", Model(symbols::show_variables)),
    row("simulate", SIMULATE, "Extend the current trace: first values, at random (-r) or by choice (-i)", Model(simulation::simulate)),
    own("source", "[-p] [-s] [-x] file", "Run a script; -s allows it to be missing, -x prints its lines", basics::source),
    own("time", "", "Print the processor time used", basics::time),
    own("unalias", "names...", "Remove aliases", basics::unalias),
    own("unset", "names...", "Turn variables off, or back to their defaults", basics::unset),
    own("usage", "", "The same as time", basics::time),
    row("write_boolean_model", "[-o file]", "Write the model in bits", Model(build::write_boolean_model)),
    row("write_flat_model", "[-m] [-o file]", "Write the model as one module", Model(build::write_flat_model)),
    row("write_order", "[-b] [-o file | -f file]", "Write the order of variables", Model(build::write_order)),
];

/// NuSMV's other commands.
pub const LEFT_OUT: &[&str] = &[
    "compass_gen_sigref",
    "dump_expr",
    "dump_fsm",
    "gen_invar_bmc",
    "gen_ltlspec_bmc",
    "gen_ltlspec_bmc_onepb",
    "gen_ltlspec_sbmc",
    "get_internal_status",
    "hrc_dump_model",
    "hrc_write_model",
    "print_fair_transitions",
    "print_formula",
    "print_fsm_stats",
    "print_iwls95options",
    "which",
    "write_coi_model",
    "write_flat_model_udg",
];

pub fn find(name: &str) -> Result<&'static Command, String> {
    if let Some(command) = COMMANDS.iter().find(|command| command.name == name) {
        return Ok(command);
    }
    if LEFT_OUT.contains(&name) {
        return Err(format!("rusmv does not have NuSMV's command '{name}'"));
    }
    Err(
        match rusmv::syntax::nearest(name, COMMANDS.iter().map(|command| command.name)) {
            Some(meant) => format!("unknown command '{name}'. Did you mean '{meant}'?"),
            None => format!("unknown command '{name}'. \"help\" lists the commands."),
        },
    )
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "usage: {} {}\n  {}.",
            self.name, self.usage, self.summary
        )
    }
}
