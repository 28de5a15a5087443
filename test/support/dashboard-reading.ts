// Reads the dashboard's tables, legends and downloads as plain values.
import { readFileSync } from 'node:fs';

/** The texts of one column, from the first row to the last. */
export async function cellsOf(page, tableName, header) {
  const table = page.getByRole('table', { name: tableName, exact: true });
  return table.evaluate(({ rows: [headers, ...rows] }, wanted) => {
    const column = [...headers.cells].findIndex((cell) => cell.textContent === wanted);
    return rows.map((row) => row.cells[column].textContent);
  }, header);
}

/** Each line of a chart, as { label, value, share }. */
export async function legendOf(page, chartName) {
  const legend = page.getByRole('region', { name: chartName, exact: true }).locator('.legend');
  return legend.evaluate(({ children }) =>
    [...children].map((line) => ({
      label: line.querySelector('.legend-name').textContent,
      value: line.querySelector('output').textContent,
      share: line.querySelector('small')?.textContent,
    })),
  );
}

/** The rows of a chart's CSV file, each by its headings. */
export async function csvOf(page, chartName) {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page
      .getByRole('region', { name: chartName, exact: true })
      .getByRole('button', { name: 'Download CSV' })
      .click(),
  ]);
  const [header, ...rows] = readFileSync(await download.path(), 'utf8')
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
  return rows.map((row) => Object.fromEntries(header.map((heading, index) => [heading, row[index]])));
}

/** The distinct component ids in a chart's CSV file. */
export async function idsInCsvOf(page, chartName) {
  return [...new Set((await csvOf(page, chartName)).map(({ id }) => id))];
}
