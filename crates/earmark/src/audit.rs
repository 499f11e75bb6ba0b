//! An audit: can a model tell these labs apart?

use earmark_classify::{Classifier, Folds};
use earmark_datasets::Registry;
use earmark_dsp::db_to_amplitude;
use earmark_features::{Band, Ears, Features, Progress};
use earmark_report::{Audit, Experiment, FORMAT, Settings};

use crate::draws::draw_and_scaling;
use crate::explain::explain;
use crate::{Design, Error, folds_in_turn, inventory};

/// How an audit is run.
#[derive(Clone, Debug)]
pub struct Auditing<'a> {
    /// Whether to follow the paper to the letter: one gain for each lab, each lab's first people,
    /// and nothing but the experiments. Otherwise each subject is scaled alone, people are drawn at
    /// random, and the analyses of [`explain`](crate::explain) follow.
    pub paper: bool,
    /// The experiments; by default the paper's 17.
    pub designs: Vec<Design>,
    /// The band of the analyses that follow the experiments; by default the paper's.
    pub band: Band,
    /// How many people each lab gives; by default as many as the smallest has.
    pub people: Option<usize>,
    /// The number of cross-validation folds.
    pub folds: usize,
    /// The seed of every random draw.
    pub seed: u64,
    /// Whether the experiments see linear magnitudes instead of decibels.
    pub linear: bool,
    /// Whether the boosted-tree experiments run on real XGBoost, which needs the cargo feature
    /// `xgboost`. They keep their name, and a caveat says so.
    pub xgboost: bool,
    /// Where the datasets' names, licences and citations come from.
    pub registry: &'a Registry,
}

impl Default for Auditing<'static> {
    fn default() -> Self {
        Self {
            paper: false,
            designs: Design::paper(),
            band: Band::PAPER,
            people: None,
            folds: 5,
            seed: 0,
            linear: false,
            xgboost: false,
            registry: Registry::builtin(),
        }
    }
}

impl Auditing<'_> {
    /// Audits the labs of `features`, in parallel. The result does not depend on the number of
    /// threads.
    pub fn run(&self, features: &Features, progress: &dyn Progress) -> Result<Audit, Error> {
        let chosen = self.choose_people(features)?;
        let folds = folds_in_turn(&chosen, self.folds)?;
        let labs = inventory::labs(features, &chosen, &chosen, Some(&folds), self.registry)?;
        let mut caveats = Vec::from_iter(features.mixed_targets());
        let unused = labs.iter().map(|lab| lab.people_found - lab.subjects.len()).sum::<usize>();
        if let (1.., None, (smallest, people)) = (unused, self.people, features.smallest_lab()) {
            caveats.push(format!(
                "Each lab gives {people} people, as {smallest} has no more, so {unused} are left \
                 out."
            ));
        }
        let designs = self.possible_designs(features, &mut caveats)?;
        if self.xgboost && designs.iter().any(|one| one.classifier == Classifier::BoostedTrees) {
            caveats.push("The boosted trees were grown by XGBoost, not by earmark.".to_owned());
        }
        let experiments = self.experiments(&designs, &chosen, &folds, progress)?;
        let mut audit = Audit {
            format: FORMAT,
            earmark_version: env!("CARGO_PKG_VERSION").to_owned(),
            setups: labs.iter().map(|lab| lab.name.clone()).collect(),
            chance: 1.0 / labs.len() as f64,
            fitted_on: inventory::fitted_on(features),
            experiments,
            settings: self.settings(&chosen),
            common_ground: inventory::common_ground(features.ground()),
            labs,
            paper: None,
            significance: None,
            fingerprints: Vec::new(),
            timing: Vec::new(),
            similarity: None,
            transfer: None,
            control: None,
            caveats,
        };
        if !self.paper {
            explain(&mut audit, &chosen, self.band, &folds, progress)?;
        }
        audit.withhold_reassurance();
        Ok(audit)
    }

    fn choose_people(&self, features: &Features) -> Result<Features, Error> {
        if let [only] = features.labs() {
            return Err(Error::OneLab(only.folder.clone()));
        }
        let purpose = "in each lab, one for each fold; add people, drop the lab, or lower --folds";
        features.require_people(self.folds, purpose)?;
        let people = self.people.unwrap_or(features.smallest_lab().1);
        features.require_people(people, "for --subjects; ask for fewer")?;
        let (draw, scaling) = draw_and_scaling(self.paper, self.seed);
        let chosen = features.at_most(people, draw).scaled(scaling);
        chosen
            .require_people(self.folds, "for as many folds; raise --subjects or lower --folds")?;
        Ok(chosen)
    }

    /// A low rate leaves some bands empty. Their experiments are dropped, with a sentence.
    fn possible_designs(
        &self,
        features: &Features,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Design>, Error> {
        let (possible, empty): (Vec<Design>, Vec<_>) =
            self.designs.iter().partition(|design| features.require_bins(design.band).is_ok());
        if let (None, Some(design)) = (possible.first(), empty.first()) {
            features.require_bins(design.band)?;
        }
        notes.extend(empty.iter().map(|design| {
            format!("No bin lies in {}, so the experiment on it is left out.", design.band)
        }));
        let top_hz = features.ground().rate_hz / 2.0;
        if possible.iter().any(|design| design.band.high_hz > top_hz) {
            notes.push(format!(
                "At the common rate the spectra end at {top_hz} Hz, and so does every band."
            ));
        }
        Ok(possible)
    }

    pub(crate) fn experiments(
        &self,
        designs: &[Design],
        features: &Features,
        folds: &Folds,
        progress: &dyn Progress,
    ) -> Result<Vec<Experiment>, Error> {
        let outcomes = progress.each("Classifying", designs, |design| {
            let ears = self.magnitudes(features, design.band);
            design.run(&ears, features.frequencies_hz(design.band), folds, self.xgboost)
        });
        outcomes.into_iter().collect()
    }

    fn magnitudes(&self, features: &Features, band: Band) -> Ears {
        let mut ears = features.magnitude_db(band);
        if self.linear {
            ears.values.mapv_inplace(|db| db_to_amplitude(db.into()) as f32);
        }
        ears
    }

    fn settings(&self, chosen: &Features) -> Settings {
        Settings {
            seed: self.seed,
            folds: self.folds,
            scaling: inventory::scaling(chosen.scaling()),
            paper: self.paper,
            people_per_lab: chosen.smallest_lab().1,
            sides: chosen.sides().iter().map(|side| side.name().to_owned()).collect(),
            linear: self.linear,
        }
    }
}
