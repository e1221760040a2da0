//! The benchmark: `cargo bench -- [OPTIONS] [MAP]...`. It prints Markdown tables.

mod bodies;
mod changes;
mod chart;
mod cliffs;
mod clouds;
mod features;
mod measure;
mod plans;
mod scaling;
mod sensing;
mod textbook;
mod workload;

use std::error::Error;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use gridway::search::tiled::InstructionSet;

use self::workload::{Workload, square_map};

/// Times gridway beside a textbook A* and the `pathfinding` crate.
#[derive(Parser)]
struct Options {
    /// `MAP.yaml,QUERIES.tsv`, a Moving AI `.scen`, or a map alone for seeded random queries
    #[arg(default_values = ["maps/office.yaml", "maps/warehouse.yaml", "maps/maze.yaml"])]
    maps: Vec<String>,
    /// Run only these parts
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Hold the search to one instruction set, such as avx2
    #[arg(long, value_parser = instruction_set)]
    instructions: Option<InstructionSet>,
    /// Passes over the queries; each query's best time counts, for every planner alike
    #[arg(long, default_value_t = 3)]
    rounds: usize,
    /// Leave out the `pathfinding` crate, which takes most of the time
    #[arg(long)]
    quick: bool,
    /// Leave out both yardsticks, for profiling
    #[arg(long)]
    alone: bool,
    /// Draw the plans' ratios into this SVG file
    #[arg(long)]
    chart: Option<PathBuf>,
    #[arg(long, hide = true)]
    memory_of: Option<scaling::Subject>,
    /// Passed by Cargo.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Plans,
    Empty,
    Bodies,
    Bend,
    Batch,
    Features,
    Costs,
    Clouds,
    Replans,
    Sealed,
    Options,
    Long,
    Noise,
    Inflation,
    Fallbacks,
    Scaling,
    Memory,
}

impl Options {
    fn instructions(&self) -> InstructionSet {
        self.instructions.unwrap_or_else(InstructionSet::widest)
    }
}

fn instruction_set(name: &str) -> Result<InstructionSet, String> {
    let available = InstructionSet::available();
    let names = || available.iter().map(|set| set.name).collect::<Vec<_>>().join(", ");
    available.iter().copied().find(|set| set.name == name).ok_or_else(|| format!("this CPU has {}", names()))
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    let workloads = options.maps.iter().map(|map| Workload::read(map)).collect::<Result<Vec<_>, _>>()?;
    if let Some(subject) = options.memory_of {
        workloads.into_iter().for_each(|workload| scaling::memory_of(subject, workload));
        return Ok(());
    }
    println!("One thread, {} instructions. Times are medians unless marked p95.", options.instructions().name);
    for part in Part::value_variants().iter().filter(|part| options.only.is_empty() || options.only.contains(part)) {
        match part {
            Part::Plans => {
                let ratios = plans::fresh_plans("Plans", &workloads, &options);
                if let Some(path) = &options.chart {
                    std::fs::write(
                        path,
                        chart::bars(workloads.iter().map(|workload| workload.name.as_str()), &ratios),
                    )?;
                }
            }
            Part::Empty => {
                let empty = [200, 2000]
                    .map(|side| Workload::with_random_queries(format!("empty {side}"), square_map(side, |_| false)));
                plans::fresh_plans("Plans on empty maps", &empty, &options);
            }
            Part::Bodies => bodies::shaped_plans(&workloads, &options),
            Part::Bend => bodies::tight_bend(&options),
            Part::Batch => plans::batch_command(&workloads),
            Part::Features => features::each_feature(&workloads, &options)?,
            Part::Costs => changes::cost_updates(&workloads, &options),
            Part::Clouds => sensing::clouds_to_costs(&options),
            Part::Replans => changes::replans(&workloads, &options),
            Part::Sealed => changes::sealed_ends(&workloads, &options),
            Part::Options => cliffs::other_options(&workloads, &options),
            Part::Long => cliffs::long_routes(&options),
            Part::Noise => cliffs::noisy_maps(&options),
            Part::Inflation => cliffs::wide_inflation(&options),
            Part::Fallbacks => cliffs::wide_fallbacks(&workloads, &options),
            Part::Scaling => scaling::with_map_size(),
            Part::Memory => scaling::memory(&options),
        }
    }
    Ok(())
}
