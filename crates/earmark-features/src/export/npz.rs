//! Features as a NumPy archive that opens with plain `numpy.load`.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

use earmark_dsp::db_to_amplitude;
use earmark_sofa::write_atomically;
use ndarray::{Array2, ArrayView, Dimension};
use npyz::{AutoSerialize, DType, Serialize, WriteOptions, WriterBuilder};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::Export;
use crate::Error;

/// The version of the archive's layout, stored in it as `format`.
const FORMAT: i64 = 2;

impl Export<'_> {
    /// Writes the archive. `path` keeps what it held until the new file is whole.
    pub fn write_npz(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.features.require_bins(self.band)?;
        let folds = self.ear_folds()?;
        Ok(write_atomically(path.as_ref(), |draft| {
            let mut archive = Archive(ZipWriter::new(BufWriter::new(File::create(draft)?)));
            self.spectra(&mut archive)?;
            self.splits(&mut archive, &folds)?;
            self.responses(&mut archive)?;
            archive.0.finish()?.into_inner().map_err(io::IntoInnerError::into_error)?;
            Ok(())
        })?)
    }

    fn spectra(&self, archive: &mut Archive) -> io::Result<()> {
        let Self { features, band, .. } = *self;
        let (ground, ears) = (features.ground(), features.each_ear());
        archive.scalar("format", FORMAT)?;
        let magnitude_db = features.magnitude_db(band).values;
        archive.array("magnitude_db", magnitude_db.view())?;
        if self.linear {
            let magnitude = magnitude_db.mapv_into(|db| db_to_amplitude(db.into()) as f32);
            archive.array("magnitude", magnitude.view())?;
        }
        archive.list("frequency_hz", features.frequencies_hz(band))?;
        archive.list("azimuth_deg", ground.directions.iter().map(|found| found.azimuth_deg()))?;
        archive
            .list("elevation_deg", ground.directions.iter().map(|found| found.elevation_deg()))?;
        archive.texts(
            "setup",
            ears.clone().map(|(member, _)| &features.labs()[member.lab].name[..]),
        )?;
        archive.texts("subject", ears.clone().map(|(member, _)| &member.subject.name[..]))?;
        archive.texts("side", ears.clone().map(|(_, side)| side.name()))?;
        archive.list("person", ears.map(|(member, _)| member.person as i64))
    }

    fn splits(&self, archive: &mut Archive, folds: &[i64]) -> io::Result<()> {
        let labs = self.features.labs();
        let ears = Vec::from_iter(self.features.each_ear().map(|(member, _)| member));
        archive.list("fold", folds.iter().copied())?;
        archive.list("fitted_on", ears.iter().map(|member| member.was_fitted_on))?;
        archive.texts("held_out_setup", labs.iter().map(|lab| &lab.name[..]))?;
        let shape = (labs.len(), ears.len());
        let test = Array2::from_shape_fn(shape, |(lab, ear)| {
            ears[ear].lab == lab && !ears[ear].was_fitted_on
        });
        archive.array("held_out_test", test.view())?;
        // Whoever was measured in the held-out lab stays out of training, wherever else they appear.
        let measured: HashSet<_> = ears.iter().map(|member| (member.lab, member.person)).collect();
        let train =
            Array2::from_shape_fn(shape, |(lab, ear)| !measured.contains(&(lab, ears[ear].person)));
        archive.array("held_out_train", train.view())
    }

    fn responses(&self, archive: &mut Archive) -> io::Result<()> {
        archive.scalar("rate_hz", self.features.ground().rate_hz)?;
        if let Some(responses) = self.features.responses() {
            archive.array("response", responses.values.view())?;
        }
        if let Some(pairs) = self.features.pairs() {
            archive.array("pair_response", pairs.responses.view())?;
            archive.array("pair_itd_s", pairs.itd_s.view())?;
            let first_ears =
                (0..self.features.each_ear().count()).step_by(self.features.sides().len());
            archive.list("pair_ear", first_ears.map(|ear| ear as i64))?;
        }
        Ok(())
    }
}

struct Archive(ZipWriter<BufWriter<File>>);

impl Archive {
    fn scalar<T: AutoSerialize>(&mut self, name: &str, value: T) -> io::Result<()> {
        self.member(name, T::default_dtype(), &[], [&value])
    }

    fn list<T: AutoSerialize>(
        &mut self,
        name: &str,
        values: impl IntoIterator<Item = T>,
    ) -> io::Result<()> {
        self.array(name, ndarray::aview1(&Vec::from_iter(values)))
    }

    fn array<T: AutoSerialize, D: Dimension>(
        &mut self,
        name: &str,
        values: ArrayView<T, D>,
    ) -> io::Result<()> {
        self.member(name, T::default_dtype(), values.shape(), values.iter())
    }

    /// As fixed-width Unicode, which needs no pickling.
    fn texts<'t>(&mut self, name: &str, texts: impl Iterator<Item = &'t str>) -> io::Result<()> {
        let texts = Vec::from_iter(texts);
        let width = texts.iter().map(|text| text.chars().count()).max().unwrap_or(0).max(1);
        let dtype = DType::Plain(format!("<U{width}").parse().map_err(io::Error::other)?);
        self.member(name, dtype, &[texts.len()], texts)
    }

    fn member<'v, T: Serialize + ?Sized + 'v>(
        &mut self,
        name: &str,
        dtype: DType,
        shape: &[usize],
        values: impl IntoIterator<Item = &'v T>,
    ) -> io::Result<()> {
        let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
        self.0.start_file(format!("{name}.npy"), options.large_file(true))?;
        let shape: Vec<_> = shape.iter().map(|&side| side as u64).collect();
        // The archive checksums each write, which is slow one value at a time.
        let buffered = BufWriter::with_capacity(1 << 16, &mut self.0);
        let mut writer =
            WriteOptions::<T>::new().dtype(dtype).shape(&shape).writer(buffered).begin_nd()?;
        values.into_iter().try_for_each(|value| writer.push(value))?;
        writer.finish()
    }
}
