//! A SOFA file in memory, to be written.

use std::collections::BTreeMap;

use ndarray::{Array, Array2, Array3, ArrayD, Dimension, arr1, arr2};

use super::attributes::usable_name;
use super::convention::{FORM_ATTRIBUTES, REQUIRED_ATTRIBUTES};
use super::dates;
use crate::{Attributes, DataType, Position};

/// Half the distance between the ears that the conventions take as their default.
const EAR_OFFSET_M: f64 = 0.09;

/// A file to be written. The constructors fill in all that their convention requires; change or
/// add attributes and variables freely, and [`Sofa::write`] checks that the result still holds
/// together.
#[derive(Clone, Debug, PartialEq)]
pub struct Sofa {
    /// The global attributes.
    pub attributes: Attributes,
    /// The variables by name, such as `Data.Delay`.
    pub variables: BTreeMap<String, Variable>,
}

/// A numeric variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// One letter for each axis, such as `MRN`.
    pub dimensions: String,
    /// The values.
    pub values: ArrayD<f64>,
    /// Attributes such as `Type` and `Units`.
    pub attributes: Attributes,
}

impl Variable {
    /// A variable without attributes.
    pub fn new<D: Dimension>(dimensions: &str, values: Array<f64, D>) -> Self {
        let values = values.into_dyn();
        Self { dimensions: dimensions.to_owned(), values, attributes: Attributes::new() }
    }

    /// Coordinates as x, y and z in metres.
    pub fn cartesian<D: Dimension>(dimensions: &str, values: Array<f64, D>) -> Self {
        Self::new(dimensions, values).with("Type", "cartesian").with("Units", "metre")
    }

    /// Coordinates as azimuth and elevation in degrees, and radius in metres.
    pub fn spherical<D: Dimension>(dimensions: &str, values: Array<f64, D>) -> Self {
        let units = "degree, degree, metre";
        Self::new(dimensions, values).with("Type", "spherical").with("Units", units)
    }

    /// Adds or replaces an attribute.
    pub fn with(mut self, name: &str, text: &str) -> Self {
        self.attributes.insert(name.to_owned(), text.to_owned());
        self
    }
}

impl Sofa {
    /// A SimpleFreeFieldHRIR file of `responses`, `[measurement, ear, tap]`, with no delay.
    pub fn from_responses(responses: Array3<f64>, rate_hz: f64, sources: &[Position]) -> Self {
        Self::new(DataType::Fir, [responses], sources).with_rate(rate_hz)
    }

    /// A SimpleFreeFieldHRSOS file of `sections`, `[measurement, ear, coefficient]`.
    pub fn from_sections(sections: Array3<f64>, rate_hz: f64, sources: &[Position]) -> Self {
        Self::new(DataType::Sos, [sections], sources).with_rate(rate_hz)
    }

    /// A SimpleFreeFieldHRTF file of spectra, `[measurement, ear, bin]`.
    pub fn from_spectra(
        real: Array3<f64>,
        imaginary: Array3<f64>,
        frequencies_hz: &[f64],
        sources: &[Position],
    ) -> Self {
        let frequencies = Variable::new("N", arr1(frequencies_hz));
        Self::new(DataType::Tf, [real, imaginary], sources)
            .with_variable("N", frequencies.with("LongName", "frequency").with("Units", "hertz"))
    }

    /// Adds or replaces a variable.
    pub fn with_variable(mut self, name: &str, variable: Variable) -> Self {
        self.variables.insert(name.to_owned(), variable);
        self
    }

    /// Adds or replaces a global attribute.
    pub fn with_attribute(mut self, name: &str, text: impl Into<String>) -> Self {
        self.attributes.insert(name.to_owned(), text.into());
        self
    }

    /// Takes over another file's licence, history and other descriptions, but not the attributes
    /// that state that file's form or when it was modified. A name that other readers would reject or mistake is changed:
    /// `in/out` becomes `in_out`, and `SourcePosition` becomes `OriginalSourcePosition`.
    pub fn described_as(mut self, original: &Attributes) -> Self {
        let is_inherited = |(name, text): &(&String, &String)| match &name[..] {
            dates::MODIFIED => false,
            dates::CREATED => !text.trim().is_empty(),
            name => !FORM_ATTRIBUTES.contains(&name),
        };
        for (name, text) in original.iter().filter(is_inherited) {
            let mut usable = usable_name(name, self.variables.keys());
            let is_taken =
                |new: &String| original.contains_key(new) || self.attributes.contains_key(new);
            while usable != *name && is_taken(&usable) {
                usable.insert_str(0, "Original");
            }
            self.attributes.insert(usable, text.clone());
        }
        self
    }

    fn new<const PARTS: usize>(
        data_type: DataType,
        data: [Array3<f64>; PARTS],
        sources: &[Position],
    ) -> Self {
        let convention = data_type.convention();
        let kind = [("SOFAConventions", convention.name), ("DataType", convention.data_type)];
        let attributes = REQUIRED_ATTRIBUTES.into_iter().chain(kind);
        let angles = Array2::from_shape_fn((sources.len(), 3), |(row, column)| {
            let Position { direction, radius_m } = sources[row];
            [direction.azimuth_deg(), direction.elevation_deg(), radius_m][column]
        });
        let ears = Array3::from_shape_fn((data[0].dim().1, 3, 1), |index| match index {
            (0, 1, _) => EAR_OFFSET_M,
            (1, 1, _) => -EAR_OFFSET_M,
            _ => 0.0,
        });
        let geometry = [
            ("ListenerPosition", Variable::cartesian("IC", Array2::zeros((1, 3)))),
            ("ListenerView", Variable::cartesian("IC", arr2(&[[1.0, 0.0, 0.0]]))),
            ("ListenerUp", Variable::new("IC", arr2(&[[0.0, 0.0, 1.0]]))),
            ("ReceiverPosition", Variable::cartesian("RCI", ears)),
            ("EmitterPosition", Variable::cartesian("ECI", Array3::zeros((1, 3, 1)))),
            ("SourcePosition", Variable::spherical("MC", angles)),
        ];
        let data = convention.data.iter().copied().zip(data.map(|part| Variable::new("MRN", part)));
        Self {
            attributes: attributes.map(|(name, text)| (name.into(), text.into())).collect(),
            variables: geometry.into_iter().chain(data).map(|(k, v)| (k.into(), v)).collect(),
        }
    }

    fn with_rate(self, rate_hz: f64) -> Self {
        let receivers = self.variables["ReceiverPosition"].values.shape()[0];
        let rate = Variable::new("I", arr1(&[rate_hz])).with("Units", "hertz");
        self.with_variable("Data.SamplingRate", rate)
            .with_variable("Data.Delay", Variable::new("IR", Array2::zeros((1, receivers))))
    }
}
