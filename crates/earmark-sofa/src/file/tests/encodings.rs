//! However HDF5 stores the numbers and the text, the same comes out.

use ndarray::Axis;
use rust_hdf5::dataset::DatasetBuilder;
use rust_hdf5::{ByteOrder, DatatypeMessage, LibverBound};

use super::*;

const SHAPE: (usize, usize, usize) = (7, 2, 10);

type Layout = fn(DatasetBuilder<f64>) -> DatasetBuilder<f64>;
const LAYOUTS: [Layout; 7] = [
    |contiguous| contiguous,
    |builder| builder.compact(),
    |builder| builder.chunk(&[2, 2, 10]),
    |builder| builder.chunk(&[7, 1, 10]).deflate(4),
    |builder| builder.chunk(&[7, 2, 10]).shuffle_deflate(1),
    |builder| builder.chunk(&[3, 1, 4]).shuffle_deflate(1), // chunks that end part-way
    |builder| builder.chunk(&[16, 2, 3]).resizable().shuffle_deflate(1),
];

fn big_endian(mut datatype: DatatypeMessage) -> DatatypeMessage {
    if let DatatypeMessage::FloatingPoint { byte_order, .. } = &mut datatype {
        *byte_order = ByteOrder::BigEndian;
    }
    datatype
}

/// Stores a ramp in every layout, and reads some of its rows.
fn check(bound: LibverBound, datatype: &DatatypeMessage, encode: fn(f64) -> Vec<u8>) -> u8 {
    let (folder, values) = (tempfile::tempdir().unwrap(), ramp(SHAPE));
    let path = folder.path().join("subject.sofa");
    for (index, layout) in LAYOUTS.iter().enumerate() {
        write_bare(&path, H5File::options().libver(bound), |file| {
            put_rate_and_source(file);
            let builder = file.new_dataset::<f64>().shape([7, 2, 10]).datatype(datatype.clone());
            let bytes = Vec::from_iter(values.iter().flat_map(|&value| encode(value)));
            layout(builder).create("Data.IR").unwrap().write_raw_bytes(&bytes).unwrap();
        });
        let rows = [6, 0, 3, 3];
        let read = SofaFile::open(&path).unwrap().read(&rows).unwrap();
        assert_eq!(read, Data::Responses(values.select(Axis(0), &rows)), "layout {index}");
    }
    H5File::open(&path).unwrap().superblock_version().unwrap()
}

#[test]
fn old_and_new_superblocks_are_read_in_every_layout() {
    let versions = [LibverBound::Earliest, LibverBound::V18, LibverBound::V110]
        .map(|bound| check(bound, &DatatypeMessage::f64_type(), |x| x.to_le_bytes().into()));
    assert_eq!(versions, [0, 2, 3]);
}

#[test]
fn single_precision_big_endian_and_whole_numbers_are_read_in_every_layout() {
    let bound = LibverBound::V18;
    check(bound, &DatatypeMessage::f32_type(), |x| (x as f32).to_le_bytes().into());
    check(bound, &big_endian(DatatypeMessage::f32_type()), |x| (x as f32).to_be_bytes().into());
    check(bound, &big_endian(DatatypeMessage::f64_type()), |x| x.to_be_bytes().into());
    check(bound, &DatatypeMessage::i16_type(), |x| (x as i16).to_le_bytes().into());
}

#[test]
fn a_rate_and_positions_may_be_whole_numbers_of_any_type() {
    let (header, _) = read_bare(|file| {
        put(file, "Data.IR", &[1, 2, 1], &[1.0, 2.0]);
        let rate = file.new_dataset::<u64>().scalar().create("Data.SamplingRate").unwrap();
        rate.write_raw(&[44_100_u64]).unwrap();
        let source = file.new_dataset::<i32>().shape([1, 3]).create("SourcePosition").unwrap();
        source.write_raw(&[-90, 0, 2]).unwrap();
    })
    .unwrap();
    assert_eq!((header.rate_hz, &header.findings[..]), (Some(44_100.0), &[][..]));
    assert_eq!(header.sources[0].unwrap().direction.azimuth_deg(), 270.0);
}

#[test]
fn any_text_is_read() {
    let (header, _) = read_bare(|file| {
        put(file, "Data.IR", &[1, 2, 1], &[1.0, 2.0]);
        put_rate_and_source(file);
        file.set_attr_string("Title", "of variable length, Zoë").unwrap();
        file.set_attr_string("Comment", "").unwrap();
        file.set_attr_string_array("History", &["one", "two"]).unwrap();
        file.set_attr_numeric("Age", &31.5).unwrap();
        let latin_1 = b"K\xf6ln".to_vec();
        file.set_attr_typed("Organization", DatatypeMessage::fixed_string(4), latin_1).unwrap();
    })
    .unwrap();
    assert_eq!(
        ["Title", "Comment", "History", "Age", "Organization"].map(|name| header.attribute(name)),
        ["of variable length, Zoë", "", "one\ntwo", "31.5", "K\u{fffd}ln"]
    );
}

#[test]
fn descriptive_text_never_stops_a_read() {
    let mut odd = (plain().with_attribute("SOFAConventions", "GeneralFIR"))
        .with_attribute("SOFAConventionsVersion", "0.3")
        .with_attribute("RoomType", "our small booth")
        .with_attribute("Weather", "fine");
    for (variable, units) in [
        ("SourcePosition", "Degrees, degrees, meter"),
        ("ListenerPosition", "Meters"),
        ("Data.SamplingRate", "Hertz"),
    ] {
        odd.variables.get_mut(variable).unwrap().attributes.insert("Units".into(), units.into());
    }
    let ((header, data), (expected, expected_data)) = (round_trip(&odd), round_trip(&plain()));
    assert_eq!((header.sources, header.rate_hz), (expected.sources, expected.rate_hz));
    assert_eq!((data, header.findings), (expected_data, vec![]));
}
