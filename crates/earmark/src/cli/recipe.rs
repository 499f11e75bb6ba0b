//! The arguments that say how an equaliser is fitted.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use earmark_cohort::Cohort;
use earmark_datasets::Registry;
use earmark_equalise::{Corpus, Equaliser, LEAST_PEOPLE, Measuring, Method, Params, Tuning};
use earmark_features::{Features, Keep, Lab};

use super::grid::{self, Grid};
use super::inputs::Reading;
use super::remarks::remark_on;
use super::{Failure, Terminal};
use crate::Kind;

/// What to equalise to, and how.
#[derive(Args)]
pub struct Recipe {
    /// How much to make alike; `format` and `diffuse-field` need no people to learn from
    #[arg(long, default_value_t = Method::default(), value_parser = method())]
    method: Method,
    /// Carry every lab to this one [default: the middle of all, diffuse-field equalised]
    #[arg(long, value_name = "LAB")]
    target: Option<String>,
    #[arg(long, value_name = "N|FILE.sofa", help = grid::HELP)]
    grid: Option<Grid>,
}

/// What an equaliser is fitted on.
pub enum Basis {
    Measured(Box<Corpus>),
    OnGrid(Features),
}

impl Basis {
    pub fn cohort(&self) -> &Cohort {
        match self {
            Self::Measured(corpus) => corpus.cohort(),
            Self::OnGrid(features) => features,
        }
    }
}

impl Recipe {
    pub fn params(&self) -> Params {
        Params { target_lab: self.target.clone(), ..Params::default() }
    }

    /// Reads the labs, and fits an equaliser on them or adds them to a `frozen` one.
    pub fn fit(
        &self,
        labs: Vec<Lab>,
        frozen: Option<&Equaliser>,
        reading: &Reading,
        registry: &Registry,
        terminal: &Terminal,
    ) -> Result<(Equaliser, Basis), Failure> {
        if self.grid.is_some() && self.method != Method::Population {
            let why = "only --method population works on a grid; drop --grid or --method";
            return Err(Failure::new(Kind::Usage, why));
        }
        let grid = self.grid.as_ref().map(Grid::directions).transpose()?;
        let wishes =
            frozen.map_or_else(|| grid.map(|grid| Params::wishes(&labs, grid)), Equaliser::wishes);
        let (equaliser, basis) = if let Some(wishes) = wishes {
            let features = reading.harmonise(labs, wishes, Keep::default(), registry, terminal)?;
            let equaliser = match frozen {
                Some(frozen) => frozen.with_labs(&features, &Tuning::default(), terminal),
                None => self.params().fit(&features, terminal),
            };
            (equaliser?, Basis::OnGrid(features))
        } else {
            let (method, skip_bad_files) = (self.method, reading.skip_bad_files);
            let corpus = Measuring { method, frozen, skip_bad_files, ..Measuring::default() }
                .run(labs, terminal)?;
            remark_on(corpus.cohort(), registry, terminal);
            let equaliser = match frozen {
                Some(frozen) => corpus.add_to(frozen, |_| true),
                None => corpus.fit(self.target.as_deref(), |_| true),
            };
            (equaliser?, Basis::Measured(corpus.into()))
        };
        let new = equaliser.setups().iter().skip(frozen.map_or(0, |frozen| frozen.setups().len()));
        for setup in new.filter(|setup| setup.people < LEAST_PEOPLE) {
            terminal.remark(format_args!(
                "{setup}; with so few, its correction leans on the other labs'"
            ));
        }
        Ok((equaliser, basis))
    }
}

fn method() -> impl TypedValueParser<Value = Method> {
    PossibleValuesParser::new(Method::ALL.map(Method::name)).try_map(|name| name.parse())
}
