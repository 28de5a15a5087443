import stripAnsi from 'strip-ansi';
import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Each incident's text may have 64 KiB of log. */
const BATCH_SIZE = 200;
/** The characters with which a terminal code can begin. */
const ESCAPE = '[\u001B\u0090-\u009F]';

/** Removes terminal colour codes from the text that a search of incidents reads. The logs themselves keep them. */
export class IncidentSearchText1767226140000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const clusters = await runner.manager.query<{ clusterId: number; ids: string[] }[]>(
      `SELECT cluster_id AS "clusterId", array_agg(id::text) AS ids FROM incident
       WHERE evidence_text ~ $1 GROUP BY cluster_id`,
      [ESCAPE],
    );
    for (const { clusterId, ids } of clusters) {
      while (ids.length > 0) {
        const rows = await runner.manager.query<{ id: number; text: string }[]>(
          'SELECT id, evidence_text AS text FROM incident WHERE cluster_id = $1 AND id = ANY($2)',
          [clusterId, ids.splice(0, BATCH_SIZE)],
        );
        // Line by line, so that a code that was cut short cannot take the next lines with it.
        const texts = rows.map(({ id, text }) => [id, text.split('\n').map(stripAnsi).join('\n')] as const);
        await runner.query(
          'UPDATE incident SET evidence_text = $3::jsonb ->> id::text WHERE cluster_id = $1 AND id = ANY($2)',
          [clusterId, rows.map(({ id }) => id), JSON.stringify(Object.fromEntries(texts))],
        );
      }
    }
  }

  async down(): Promise<void> {
    // Earlier versions search the new text just as well.
  }
}
