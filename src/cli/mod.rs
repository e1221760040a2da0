//! The `gridway` command: one file for each subcommand, on the same [`Planner`](crate::Planner) as the node.

mod batch;
mod compare;
mod from_nav2;
mod info;
mod matrix;
mod options;
mod output;
mod plan;
mod scen;
mod searched;
mod spreadsheet;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::config::ParamError;
use crate::input::FileError;

const EXAMPLES: &str = "\
Examples:
  gridway info maps/office.yaml
  gridway plan maps/office.yaml --start 1.5,7.5 --goal 22,13 --image plan.png
  gridway batch maps/warehouse.yaml maps/warehouse.tsv --set robot_radius=0.35 --json
  gridway matrix maps/warehouse.yaml stations.csv
  gridway compare maps/office.yaml --start 1.5,7.5 --goal 22,13 --image compare.png
  gridway scen arena.map.scen
  gridway from-nav2 nav2_params.yaml

Exit status: 0 done, 1 no path (scen: a mismatch; from-nav2: blind), 2 bad input.";

/// Plans paths on occupancy maps, as the gridway ROS 2 node does, but without ROS.
#[derive(Parser)]
#[command(name = "gridway", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: options::Options,
}

#[derive(Subcommand)]
enum Command {
    Plan(plan::Args),
    Batch(batch::Args),
    Matrix(matrix::Args),
    Compare(compare::Args),
    Scen(scen::Args),
    Info(info::Args),
    FromNav2(from_nav2::Args),
}

/// Why a command could not run to its end.
#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Param(#[from] ParamError),
    #[error(transparent)]
    Request(#[from] crate::Failure),
    #[error("{0}")]
    Usage(&'static str),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    match run(parse_arguments()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        // The reader, such as `head`, has all that it wants.
        Err(Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            output::tell(format_args!("error: {error}"));
            ExitCode::from(2)
        }
    }
}

/// `--set` may stand on both sides of the subcommand. Were it one of clap's global arguments, one side would be lost.
fn parse_arguments() -> Cli {
    let root = Cli::command();
    let set: Vec<_> = root.get_arguments().filter(|argument| argument.get_id() == "set").cloned().collect();
    let matches = root.mut_subcommands(|command| command.args(&set)).get_matches();
    let mut cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let later = matches.subcommand().and_then(|(_, matches)| matches.get_many("set"));
    cli.options.set.extend(later.into_iter().flatten().cloned());
    cli
}

/// False if there was no path, or a mismatch.
fn run(Cli { command, options }: Cli) -> Result<bool, Error> {
    let mut out = output::Output::new(options.json);
    let succeeded = match command {
        Command::Plan(args) => args.run(options.params()?, &mut out),
        Command::Batch(args) => args.run(options.params()?, &mut out),
        Command::Matrix(args) => args.run(options.params()?, &mut out),
        Command::Compare(args) => args.run(options.params()?, &mut out),
        Command::Scen(args) => args.run(options.params()?, &mut out),
        Command::Info(args) => args.run(&options.params()?, &mut out),
        Command::FromNav2(args) => args.run(&options, &mut out),
    }?;
    out.flush()?;
    Ok(succeeded)
}
