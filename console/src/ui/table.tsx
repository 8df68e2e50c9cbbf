import { type ReactNode, useState } from 'react';
import { ShowMore } from './value.tsx';

const firstRows = 200;

export interface Column<T> {
  title: string;
  numeric?: boolean;
  cell(row: T): ReactNode;
}

export function Table<T>(props: { rows: T[]; keyOf(row: T): string; columns: Column<T>[] }): ReactNode {
  const { rows, keyOf, columns } = props;
  const [limit, setLimit] = useState(firstRows);
  return (
    <div className="table">
      <table>
        <thead>
          <tr>
            {columns.map(({ title, numeric }) => (
              <th key={title} scope="col" className={numeric ? 'numeric' : undefined}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, limit).map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ title, numeric, cell }) => (
                <td key={title} className={numeric ? 'numeric' : undefined}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <ShowMore total={rows.length} limit={limit} onChange={setLimit} />
    </div>
  );
}
