//! Features as a NumPy archive that opens with plain `numpy.load`.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

use earmark_sofa::write_atomically;
use ndarray::ArrayD;
use npyz::{AutoSerialize, DType, Serialize, WriteOptions, WriterBuilder};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{Export, Values};
use crate::{ByEar, Error};

impl Export<'_> {
    /// Writes the archive. `path` keeps what it held until the new file is whole.
    pub fn write_npz(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.features.require_bins(self.band)?;
        self.ear_folds()?;
        Ok(write_atomically(path.as_ref(), |draft| {
            let mut archive = Archive(ZipWriter::new(BufWriter::new(File::create(draft)?)));
            self.each_array(|name, values| Ok(archive.add(name, values)?)).map_err(
                |error: Box<dyn std::error::Error + Send + Sync>| io::Error::other(error),
            )?;
            archive.0.finish()?.into_inner().map_err(io::IntoInnerError::into_error)?;
            Ok(())
        })?)
    }
}

struct Archive(ZipWriter<BufWriter<File>>);

impl Archive {
    fn add(&mut self, name: &str, values: Values) -> io::Result<()> {
        match values {
            Values::ByEar(ByEar { shape, ears }) => {
                let values = ears.flat_map(|ear| {
                    ear.as_standard_layout().into_owned().into_raw_vec_and_offset().0
                });
                self.member::<f32>(name, f32::default_dtype(), &shape, values)
            }
            Values::Single(values) => self.array(name, values),
            Values::Double(values) => self.array(name, values),
            Values::Whole(values) => self.array(name, values),
            Values::Mask(values) => self.array(name, values),
            Values::Texts(texts) => self.texts(name, texts.iter().map(String::as_str)),
        }
    }

    fn array<T: AutoSerialize + Clone>(&mut self, name: &str, values: ArrayD<T>) -> io::Result<()> {
        // An iterator over any number of axes is slow, and a slice's is not.
        let values = values.as_standard_layout();
        self.member::<T>(
            name,
            T::default_dtype(),
            values.shape(),
            values.as_slice().unwrap_or_default(),
        )
    }

    /// As fixed-width Unicode, which needs no pickling.
    fn texts<'t>(&mut self, name: &str, texts: impl Iterator<Item = &'t str>) -> io::Result<()> {
        let texts = Vec::from_iter(texts);
        let width = texts.iter().map(|text| text.chars().count()).max().unwrap_or(0).max(1);
        let dtype = DType::Plain(format!("<U{width}").parse().map_err(io::Error::other)?);
        self.member::<str>(name, dtype, &[texts.len()], texts)
    }

    fn member<T: Serialize + ?Sized>(
        &mut self,
        name: &str,
        dtype: DType,
        shape: &[usize],
        values: impl IntoIterator<Item = impl Borrow<T>>,
    ) -> io::Result<()> {
        let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
        self.0.start_file(format!("{name}.npy"), options.large_file(true))?;
        let shape: Vec<_> = shape.iter().map(|&side| side as u64).collect();
        // The archive checksums each write, which is slow one value at a time.
        let buffered = BufWriter::with_capacity(1 << 16, &mut self.0);
        let mut writer =
            WriteOptions::<T>::new().dtype(dtype).shape(&shape).writer(buffered).begin_nd()?;
        values.into_iter().try_for_each(|value| writer.push(value.borrow()))?;
        writer.finish()
    }
}
