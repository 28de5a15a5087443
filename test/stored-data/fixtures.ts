import { readdirSync, readFileSync } from 'node:fs';
import { graphqlClient } from '../support/graphql-client.js';

export const FIXTURES = 'test/fixtures';

/** By the version that wrote each: a backup, and what that version was asked of it and answered. */
export const readFixtures = () =>
  readdirSync(FIXTURES).map((version) => ({
    version,
    backup: readFileSync(`${FIXTURES}/${version}/backup.tar.gz`),
    ...JSON.parse(readFileSync(`${FIXTURES}/${version}/answers.json`, 'utf8')),
  }));

/** A later version may add in another order, which changes the last digits. */
const rounded = (_key, value) =>
  typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(12)) : value;

/** A question with a `key` is asked with that API key. */
export async function answersTo(app, questions) {
  const answers = {};
  for (const [name, { query, key }] of Object.entries(questions)) {
    const data = await (key ? graphqlClient(app.url, key) : app).query(query);
    answers[name] = JSON.parse(JSON.stringify(data, rounded));
  }
  return answers;
}
