// numpy's files, laid out as `numpy.lib.format` describes.

/** A matrix of f32 as a .npy file. */
export function npy([rows, columns]: [number, number], element: (row: number, column: number) => number): Buffer {
  const header = `${`{'descr': '<f4', 'fortran_order': False, 'shape': (${rows}, ${columns}), }`.padEnd(117)}\n`;
  const values = Float32Array.from({ length: rows * columns }, (_, at) =>
    element(Math.floor(at / columns), at % columns),
  );
  return Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}`, "latin1"), Buffer.from(values.buffer)]);
}
