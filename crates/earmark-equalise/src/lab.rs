//! Equalising the subjects of one lab.

use earmark_features::{Equalised, Finding, Flaw, Subject};
use earmark_sofa::{Direction, Position, Sofa, SofaFile};
use ndarray::{Array2, Axis, s};

use crate::analysis::{Analysis, points_near};
use crate::anchors::{grid_of, nearest};
use crate::correction::{Correction, Fitted};
use crate::frame::from_angles;
use crate::target::Target;
use crate::{Equaliser, Error, Method, synthesis};

/// An [`Equaliser`] for the people of one lab. Make it once, and use it for all of them.
#[derive(Clone, Debug)]
pub struct LabEqualiser<'a> {
    equaliser: &'a Equaliser,
    target_id: String,
    learnt: Option<Learnt<'a>>,
}

#[derive(Clone, Debug)]
struct Learnt<'a> {
    target: &'a Target,
    correction: &'a Correction,
    /// What all directions of the written files share.
    common_db: Vec<f64>,
}

/// How a lab differs from the target. Its correction takes the levels away, and leaves the ITD.
#[derive(Clone, Debug, PartialEq)]
pub struct LabOffset {
    /// The frequencies at which the correction is held.
    pub frequencies_hz: Vec<f64>,
    /// `[direction, frequency]`, as a mean of the left and the mirrored right ear.
    pub level_db: Array2<f64>,
    /// For each frequency, the lab's mean of what is divided out of all directions beforehand.
    /// Only [`Method::Population`] does that.
    pub common_db: Vec<f64>,
    /// For each direction, how much further the near ear leads than in the target.
    pub itd_us: Vec<f64>,
}

impl Equaliser {
    /// One of the labs that it can equalise.
    pub fn for_lab(&self, name: &str) -> Result<LabEqualiser<'_>, Error> {
        let correction = self.labs.iter().find(|lab| lab.name == name);
        if self.target.is_some() && correction.is_none() {
            return Err(Error::UnknownLab {
                lab: name.to_owned(),
                known: self.labs().map(String::from).collect(),
            });
        }
        let learnt = self.target.as_ref().zip(correction).map(|(target, correction)| {
            target.common_db(&self.frame).map(|common_db| Learnt { target, correction, common_db })
        });
        Ok(LabEqualiser {
            equaliser: self,
            target_id: self.target_id(),
            learnt: learnt.transpose()?,
        })
    }
}

impl LabEqualiser<'_> {
    /// Equalises every measurement at the subject's radius, in the file's order.
    pub fn equalise(&self, subject: &Subject) -> Result<Sofa, Flaw> {
        let file = SofaFile::open(&subject.path)?;
        let is_one_shell =
            !subject.findings.iter().any(|found| matches!(found, Finding::SeveralRadii { .. }));
        let sources = file
            .header()
            .sources
            .iter()
            .enumerate()
            .filter_map(|(row, source)| Some((row, (*source)?)));
        let sources = Vec::from_iter(
            sources.filter(|(_, source)| is_one_shell || subject.is_at_radius(source.radius_m)),
        );
        file.check_expansion(sources.len(), self.equaliser.taps())?;
        let points = Vec::from_iter(sources.iter().map(|(row, source)| (*row, source.direction)));
        self.render(subject, &points, sources.iter().map(|(_, source)| source.radius_m))
    }

    /// The same for the measurements nearest to some directions and their mirror images alone.
    /// Each comes out exactly as it does among all.
    pub fn equalise_at(&self, subject: &Subject, directions: &[Direction]) -> Result<Sofa, Flaw> {
        self.render(subject, &points_near(subject, directions), std::iter::repeat(subject.radius_m))
    }

    /// What the lab's correction takes away at some directions; `None` if nothing was learnt.
    pub fn offset(&self, directions: &[Direction]) -> Option<LabOffset> {
        let (correction, frame) = (self.learnt.as_ref()?.correction, &self.equaliser.frame);
        let grid = grid_of(&from_angles(&correction.directions));
        let rows = Vec::from_iter(directions.iter().map(|&direction| nearest(&grid, direction)));
        let offset =
            correction.offset.select(Axis(1), &rows).sum_axis(Axis(0)).mapv(f64::from) / 2.0;
        let outward = |(lead_us, at): (&f64, &Direction)| lead_us * at.lateral_deg().signum();
        Some(LabOffset {
            frequencies_hz: frame.knots_hz.clone(),
            level_db: offset.slice(s![.., ..frame.lead()]).to_owned(),
            common_db: correction.common_db.to_vec(),
            itd_us: offset.column(frame.lead()).iter().zip(directions).map(outward).collect(),
        })
    }

    fn render(
        &self,
        subject: &Subject,
        points: &[(usize, Direction)],
        radii_m: impl Iterator<Item = f64>,
    ) -> Result<Sofa, Flaw> {
        let frame = &self.equaliser.frame;
        let mut analysis = Analysis::new(frame, subject, points)?;
        let mark = self.mark(&Fitted::new(subject, analysis.digest()))?;
        let directions = analysis.directions();
        let responses = match &self.learnt {
            None => synthesis::from_waveforms(frame, &mut analysis),
            Some(Learnt { target, correction, common_db }) => {
                let mean = target.mean.for_each_ear(&directions)?;
                let (mut channels, envelope_itds_s) = analysis.channels_and_envelope_itds()?;
                // The ITD stays the person's own: moving it costs more localisation than it hides.
                let levels = s![.., .., ..frame.lead()];
                let carried = correction.carry(frame, &channels - &mean, &directions) + &mean;
                let colouring_db = target.colouring_db.mapv(|db| db as f32);
                channels.slice_mut(levels).assign(&(&carried.slice(levels) + &colouring_db));
                synthesis::from_channels(frame, channels.view(), &envelope_itds_s, common_db)?
            }
        };
        if responses.iter().any(|tap| !tap.is_finite()) {
            return Err(Flaw::Unreadable(
                "equalising it overflows; is the file or the equaliser damaged?".into(),
            ));
        }

        let sources = directions
            .into_iter()
            .zip(radii_m)
            .map(|(direction, radius_m)| Position { direction, radius_m });
        let history = [subject.attribute("History").trim_end(), &self.history(mark)].join("\n");
        Ok(Sofa::from_responses(responses, frame.rate_hz, &Vec::from_iter(sources))
            .described_as(&subject.attributes)
            .with_attribute("History", history.trim_start())
            .with_attribute(Equalised::ATTRIBUTE, mark.text())
            .with_attribute(Equalised::TARGET_ATTRIBUTE, &self.target_id))
    }

    /// Whether someone was fitted on. A file that was fitted on as another lab's is refused.
    fn mark(&self, own: &Fitted) -> Result<Equalised, Flaw> {
        let labs = &self.equaliser.labs;
        let holds = |lab: &&Correction| lab.fitted.iter().any(|file| file.is_same_file(own));
        if self.learnt.as_ref().is_some_and(|learnt| !holds(&learnt.correction))
            && let Some(Correction { name, .. }) = labs.iter().find(holds)
        {
            return Err(Flaw::Unreadable(format!(
                "the equaliser knows it as a file of {name}; give it in a folder of that name"
            )));
        }
        let was_fitted =
            labs.iter().flat_map(|lab| &lab.fitted).any(|file| file.is_same_person(own));
        Ok(if was_fitted { Equalised::FittedOn } else { Equalised::NotFittedOn })
    }

    fn history(&self, mark: Equalised) -> String {
        let method = self.equaliser.method();
        let kind = match (self.equaliser.target_lab(), method) {
            (Some(lab), _) => format!("to the lab {lab}"),
            (_, Method::Population | Method::DiffuseField) => "to a flat diffuse field".to_owned(),
            (_, Method::CommonMean) => "to the labs' mean".to_owned(),
            (_, Method::Format) => "in rate, length, onset and level alone".to_owned(),
        };
        format!(
            "Equalised by earmark {} ({method}) {kind}; {}.",
            env!("CARGO_PKG_VERSION"),
            mark.text()
        )
    }
}
