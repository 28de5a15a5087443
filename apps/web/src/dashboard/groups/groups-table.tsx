import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ResultOf } from '../api/graphql.js';
import { formatIn, type Unit } from '../format/units.js';
import { useParams } from '../navigation/use-params.js';
import { Table, type Column } from '../ui/table.js';
import { headingOf, valueName, workloadsLink } from './grouping.js';
import type { CpuUsed } from './operations.js';

export type Group = Omit<ResultOf<typeof CpuUsed>['groups']['items'][number], 'charted'>;

interface GroupsTableProps {
  by: readonly string[];
  groups: readonly Group[];
}

export function GroupsTable({ by, groups }: GroupsTableProps): ReactNode {
  const params = useParams();
  /** Only nodes have allocatable amounts, and only some fleets have GPUs, so a column with no amount is left out. */
  const averages = (
    header: string,
    unit: Unit,
    seriesOf: (group: Group) => { average: number | null } | undefined,
  ): Column<Group>[] =>
    groups.some((group) => seriesOf(group)?.average)
      ? [{ header, numeric: true, cell: (group) => formatIn[unit](seriesOf(group)?.average) }]
      : [];
  const columns: Column<Group>[] = [
    ...by.map((key, index): Column<Group> => ({
      header: headingOf(key),
      cell: ({ values }) => {
        const name = (
          <span className={values[index] === null ? 'muted' : 'name'}>{valueName(values[index])}</span>
        );
        const href = index === by.length - 1 && workloadsLink(params, values);
        return href ? <Link href={href}>{name}</Link> : name;
      },
    })),
    ...averages('CPU used', 'cores', ({ cpu }) => cpu.used),
    ...averages('CPU requested', 'cores', ({ cpu }) => cpu.requested),
    ...averages('CPU allocatable', 'cores', ({ cpu }) => cpu.allocatable),
    ...averages('Memory used', 'bytes', ({ memory }) => memory.used),
    ...averages('Memory requested', 'bytes', ({ memory }) => memory.requested),
    ...averages('Memory allocatable', 'bytes', ({ memory }) => memory.allocatable),
    ...averages('GPUs requested', 'gpus', ({ gpu }) => gpu.requested),
    ...averages('GPUs allocatable', 'gpus', ({ gpu }) => gpu.allocatable),
  ];
  return (
    <Table label="Groups" columns={columns} rows={groups} rowKey={({ values }) => JSON.stringify(values)} />
  );
}
