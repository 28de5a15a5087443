/** SQL for the key of the advisory lock under which the schema changes. */
export const MIGRATION_LOCK = `hashtext('kubetide migrations')`;
