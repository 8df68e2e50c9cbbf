// Stored bytes are those of the values themselves, before any compression, index or page overhead, for all contenders.

function sizeOf(value) {
  if (value === null) return 0;
  if (typeof value === 'number' || value instanceof Date) return 8;
  return Buffer.byteLength(typeof value === 'string' || Buffer.isBuffer(value) ? value : JSON.stringify(value));
}

export const rowBytes = (rows) => rows.flatMap(Object.values).reduce((sum, value) => sum + sizeOf(value), 0);

/** The rows of every Postgres table in which `column` is `id`. */
export async function postgresBytes(pool, column, id) {
  const { rows: tables } = await pool.query(
    `select format('%I.%I', table_schema, table_name) as name from information_schema.columns
     natural join information_schema.tables where column_name = $1 and table_type = 'BASE TABLE'`,
    [column],
  );
  const found = await Promise.all(
    tables.map(({ name }) => pool.query(`select * from ${name} where ${column} = $1`, [id])),
  );
  return rowBytes(found.flatMap(({ rows }) => rows));
}

/** The history of a workflow id, as the server counts it, through every continue-as-new. */
export async function historyBytes(client, workflowId) {
  let bytes = 0;
  let runId;
  do {
    const handle = client.workflow.getHandle(workflowId, runId);
    const [{ historySize }, { events }] = await Promise.all([handle.describe(), handle.fetchHistory()]);
    bytes += historySize;
    runId = events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
  } while (runId);
  return bytes;
}
