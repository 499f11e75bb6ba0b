//! A subject's equalised SOFA file: whether they belong to the lab, and what the file says of them.

use earmark_cohort::datasets::Rule;
use earmark_cohort::{Equalised, Finding, Flaw, Screened, Subject};
use earmark_head::Measurements;
use earmark_sofa::Sofa;

use crate::correction::{Correction, Fitted};
use crate::coverage::check_alike;
use crate::lab::Learnt;
use crate::spectra::Spectra;
use crate::{LabEqualiser, Method};

impl LabEqualiser<'_> {
    /// Equalises every sound measurement at the subject's radius, in the file's order. It refuses
    /// a file that is plainly not of this lab's setup.
    pub fn equalise(&self, subject: &Subject) -> Result<Sofa, Flaw> {
        self.equalise_with_findings(subject).map(|equalised| equalised.0)
    }

    /// The same, with what was found of the original.
    pub fn equalise_with_findings(&self, subject: &Subject) -> Result<(Sofa, Vec<Finding>), Flaw> {
        subject.equalised().map_or(Ok(()), |_| Err(Flaw::Equalised))?;
        subject.check_expansion(self.equaliser.taps())?;
        let screened = subject.load()?;
        let spectra = Spectra::new(&self.equaliser.analysis, &screened.head)?;
        let mark = self.recognise(subject, &screened, &Fitted::new(subject, spectra.digest()))?;
        let Measurements { responses, sources, rate_hz, .. } = self.carry(spectra)?.into();

        let findings = [&subject.findings[..], &screened.findings].concat();
        let mut history =
            vec![subject.attribute("History").trim_end().to_owned(), self.history(mark)];
        history.extend(
            findings.iter().map(|found| format!("Of the original, earmark found: {found}.")),
        );
        let sofa = Sofa::from_responses(responses, rate_hz, &sources)
            .described_as(&subject.attributes)
            .with_attribute("History", history.join("\n").trim_start())
            .with_attribute(Equalised::ATTRIBUTE, mark.text())
            .with_attribute(Equalised::ORIGINAL_ATTRIBUTE, screened.signature.id())
            .with_attribute(Equalised::TARGET_ATTRIBUTE, self.equaliser.target_id());
        Ok((sofa, findings))
    }

    /// Whether someone was fitted on. A file that was fitted on as another lab's is refused, and so
    /// is a new one that is not of this lab's setup.
    fn recognise(
        &self,
        subject: &Subject,
        screened: &Screened,
        own: &Fitted,
    ) -> Result<Equalised, Flaw> {
        let labs = &self.equaliser.labs;
        let holds = |lab: &Correction| lab.fitted.iter().any(|file| file.is_same_file(own));
        if let Some(Learnt { grid, expected, .. }) =
            self.learnt.as_ref().filter(|lab| !holds(lab.correction))
        {
            labs.iter()
                .find(|lab| holds(lab))
                .map_or(Ok(()), |lab| Err(Flaw::OfOtherLab(lab.name.clone())))?;
            check_alike(&screened.head.grid(), grid)?;
            let fault = screened.signature.fault_alone(false);
            let fault = fault.or_else(|| screened.signature.fault_beside(expected.as_ref()?));
            fault
                .filter(|_| subject.is_held_to(Rule::Axes))
                .map_or(Ok(()), |fault| Err(Flaw::Fault(fault)))?;
        }
        let was_fitted =
            labs.iter().flat_map(|lab| &lab.fitted).any(|file| file.is_same_person(own));
        Ok(if was_fitted { Equalised::FittedOn } else { Equalised::NotFittedOn })
    }

    fn history(&self, mark: Equalised) -> String {
        let method = self.equaliser.method();
        let anchors = self.equaliser.analysis.anchors.len();
        let divided = format!("with each ear divided by its mean power over {anchors} directions");
        let kind = match (self.equaliser.target_lab(), method) {
            (Some(lab), _) => format!("to the lab {lab}"),
            (_, Method::Population) => format!("to the labs' common population, {divided}"),
            (_, Method::DiffuseField) => divided,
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
