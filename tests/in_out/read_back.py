"""Usage: read_back.py IN_OUT WEFT. Has numpy, pandas and VTK read each format, and checks every
value against fixture.c's formulas. Then Weft reads what numpy and pandas write."""
import os
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as xml

import numpy as np
import pandas as pd
from numpy.testing import assert_array_equal as same
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow
from vtkmodules.vtkIOXML import vtkXMLImageDataReader, vtkXMLPolyDataReader

ODD = "=<Odd> & \"co\".it's, \\%s é"
NAMES = ["Sun", "=1+1", "'@a", 'a,"b"\nc', "", "#1", " -x ", "Total", "–é", "Flat #2"]
GUARDED = {"=1+1", "'@a", " -x "}

ids = np.arange(1, 12002)
unsigned = ids.astype("u8")
places = np.stack([ids / 7, ids * 7 % 10, -ids], axis=1)
names = [NAMES[i % 10] for i in ids]
columns = {
    "id": unsigned,
    "Place.at": places,
    ODD: np.where(ids % 4 == 0, ids / 2, np.nan).astype("f4"),
    "Marked": ids % 3 == 0,
    "Every.flag": ids % 2 == 1,
    "Every.i8": (ids % 256 - 128).astype("i1"),
    "Every.i16": np.stack([-(ids % 1000), ids * 0 + 32767], axis=1).astype("i2"),
    "Every.i32": (ids - 2**31).astype("i4"),
    "Every.i64": ids - 1 + np.iinfo("i8").min,
    "Every.u8": ids.astype("u1"),
    "Every.u16": np.full(len(ids), 65535, "u2"),
    "Every.u32": (2**32 - 1 - ids).astype("u4"),
    "Every.u64": ~(unsigned - np.uint64(1)),
    "Every.f32": ids.astype("f4") / np.float32(3),
    "Every.f64": np.where(ids % 5, 1e-300 / ids, ids),
    "Every.id": unsigned,
}
nodes = np.arange(40)
wind = np.stack([nodes / 7, nodes, -nodes], axis=1)
complaints = vtkStringOutputWindow()
vtkOutputWindow.SetInstance(complaints)


def read_vtk(path):
    reader = vtkXMLImageDataReader() if path.endswith("vti") else vtkXMLPolyDataReader()
    reader.SetFileName(path)
    reader.Update()
    same(complaints.GetOutput(), "")
    return reader.GetOutput()


def array(data, name):
    return vtk_to_numpy(data.GetArray(name))


def check_npy():
    units = np.load("units.npy")
    same(units.dtype.names, [*columns, "Every.name"])
    for name, values in columns.items():
        same(units[name], values, name)
        same(units[name].dtype, values.dtype, name)
    same(np.char.decode(units["Every.name"], "utf-8"), names)
    same(np.load("wind.npy"), wind.reshape(2, 4, 5, 3))


def check_csv():
    table = pd.read_csv("units.csv", float_precision="round_trip").rename(columns={"'" + ODD: ODD})
    for name, values in columns.items():
        parts = name if values.ndim == 1 else [f"{name}.{i}" for i in range(values.shape[1])]
        same(table[parts].to_numpy().astype(values.dtype), values, name)
    same(table["Place.at.2"].dtype, np.dtype("f8"))
    same(table["Every.name"].fillna(""), ["'" + n if n in GUARDED else n for n in names])


def check_points(path, shown):
    data = read_vtk(path)
    same(vtk_to_numpy(data.GetPoints().GetData()), places)
    same(vtk_to_numpy(data.GetVerts().GetConnectivityArray()), ids - 1)
    same([data.GetNumberOfVerts(), data.GetPointData().GetNumberOfArrays()], [len(ids), len(shown)])
    for name in shown:
        same(array(data.GetPointData(), name), columns[name], name)

    # What OVITO demands.
    root = xml.parse(path).getroot()
    (piece,) = root.iter("Piece")
    same([root.get("byte_order"), root.get("compressor")], ["LittleEndian", None])
    same([piece.get("NumberOfLines"), piece.find("Points/DataArray").get("Name")], ["0", "Points"])
    for each in piece.iter("DataArray"):
        same([each.get("format"), each.get("type")[-2:] in ("32", "64")], ["binary", True])


def check_lines(path):
    data = read_vtk(path)
    first = np.delete(ids[:-1:2], 1)  # the bond from unit 3 has no other end
    ends = np.stack([first, first + 1], axis=1)
    points = places[ends - 1]
    points[:, 1, 1] -= 10 * np.round((points[:, 1, 1] - points[:, 0, 1]) / 10)
    same(data.GetNumberOfLines(), len(ends))
    joined = vtk_to_numpy(data.GetLines().GetConnectivityArray()).reshape(-1, 2)
    same(vtk_to_numpy(data.GetPoints().GetData())[joined], points)
    same(array(data.GetPointData(), "id")[joined], ends)
    same(array(data.GetCellData(), "Bond.ends"), ends)
    same(array(data.GetCellData(), "Bond.rest"), first)


def check_image(path):
    data = read_vtk(path)
    same([data.GetDimensions(), data.GetOrigin(), data.GetSpacing()], [(5, 4, 2), (-2, 0, 0), (2, 2.5, 5)])
    same(array(data.GetPointData(), "Wind.speed"), wind[:, 0])
    same(array(data.GetPointData(), "Wind.along"), wind[:, 1:])


def pieces_of(path):
    """VTK leaves .pvd files to ParaView, so this reads the list itself."""
    entries = list(xml.parse(path).iter("DataSet"))
    same([float(entry.get("timestep")) for entry in entries], [0.25, 0.5])
    return [entry.get("file") for entry in entries]


def write_for_weft():
    """Gives what each file must hold once Weft has imported it and exported it again."""
    np.save("from-plain.npy", places)
    np.save("from-plain-fortran.npy", np.asfortranarray(places.astype(">f8")))
    np.savetxt("from-plain.txt", places)
    np.savetxt("from-plain-header.txt", places[:, ::-1], header="at_z at_y at_x")
    types = np.dtype([("u8", "<i8"), ("name", "U12"), ("when", "M8[s]"), ("at", ">f8", 3)], align=True)
    record = np.zeros(len(ids), types)
    record["u8"], record["name"], record["at"] = columns["Every.u8"], names, places
    np.save("from-record.npy", record)
    plain_names = [name if name not in GUARDED else "" for name in names]
    table = pd.DataFrame(places, columns=["at.0", "at.1", "at.2"])
    table["name"], table["flag"] = plain_names, columns["Every.flag"]
    table.to_csv("from-pandas.csv")
    table.to_csv("from-pandas-german.csv", sep=";", decimal=",", index=False)
    more = {"Every.name": np.char.encode(plain_names, "utf-8"), "Every.flag": columns["Every.flag"]}
    return {
        "from-record.npy": {"Every.name": np.char.encode(names, "utf-8"), "Every.u8": record["u8"]},
        **{name: more for name in ("from-pandas.csv", "from-pandas-german.csv")},
        **{name: {} for name in os.listdir() if "plain" in name},
    }


in_out, weft = map(os.path.abspath, sys.argv[1:])
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    imported = write_for_weft()
    subprocess.run([in_out, "."], check=True)
    subprocess.run([weft, "export", "sample.weft", "saved-bonds.vtp", "Bond"], check=True)
    subprocess.run([weft, "export", "sample.weft", "saved-wind.vti"], check=True)

    check_npy()
    check_csv()
    check_points("units.vtp", columns)
    check_points("all.vtp", columns)
    same(read_vtk("none.vtp").GetNumberOfPoints(), 0)
    for path in pieces_of("series & co.pvd"):
        check_points(path, set(columns) - {ODD, "Marked"})
    for path in ("bonds.vtp", "saved-bonds.vtp"):
        check_lines(path)
    for path in ("wind.vti", "saved-wind.vti", *pieces_of("wind.pvd")):
        check_image(path)
    for path, expected in imported.items():
        again = np.load(f"again-{path}.npy")
        for name, values in {"Place.at": places, **expected}.items():
            same(again[name], values, f"{path}: {name}")
print("numpy, pandas and VTK find the same values, and Weft finds theirs")
