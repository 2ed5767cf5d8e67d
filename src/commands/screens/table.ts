import { stripVTControlCharacters } from 'node:util';

const widthOf = (cell: string): number => [...stripVTControlCharacters(cell)].length;

/** Rows with their columns lined up. A column that is empty in every row is left out. */
export function table(rows: readonly (readonly string[])[], indent = ''): string[] {
  const widths: number[] = [];
  for (const row of rows)
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, widthOf(cell))));
  const pad = (cell: string, column: number): string =>
    widths[column] ? cell + ' '.repeat(widths[column] - widthOf(cell) + 2) : '';
  return rows.map((row) => (indent + row.map(pad).join('')).trimEnd());
}

export function clip(text: string, width: number): string {
  const characters = [...text];
  return characters.length > width ? `${characters.slice(0, width - 1).join('')}…` : text;
}
