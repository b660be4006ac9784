import type { InstalledPart } from '../windows/types.js';
import {
  groupBy,
  line,
  marked,
  problemLine,
  remedy,
  section,
  span,
  type Document,
  type Line,
  type Span,
} from './document.js';
import { hostItems } from './host-list.js';
import type { UninstalledHost, UninstallResult } from './types.js';

const PARTS: Readonly<Record<InstalledPart, string>> = {
  ledger:
    'the ledger, with the previous values and their passwords. No rollback is possible without it',
  'shutdown-script': "the shutdown script. Without it, Antrea's cleanup does not run at a restart",
  folder: "wproxy's folder, unless it holds other files",
};

const SETTINGS_STAY =
  'The proxy settings stay, and nothing restarts. To take the proxy off, set proxy.source to none and run wproxy sync before wproxy uninstall.';

export function describeUninstall(result: UninstallResult): Document {
  const groups = groupBy(result.hosts, ({ status, parts, error }) => [status, parts, error]);
  return {
    sections: [
      ...groups.flatMap((hosts) => section(hostItems(hosts).join(', '), hostLines(hosts[0]))),
      ...section('Records', recordLines(result)),
    ],
    summary: summaryOf(result),
  };
}

function hostLines({ status, parts, error }: UninstalledHost): Line[] {
  if (error) return [problemLine(span('✗', 'bad'), error)];
  if (parts.length === 0) return [line('Nothing to remove', 'dim')];
  return parts.map((part) => removal(status === 'changed', PARTS[part]));
}

function recordLines({ records: { names, status, deleteLeases } }: UninstallResult): Line[] {
  if (names.length === 0) return [];
  if (status === 'kept') {
    return [line('Kept until an uninstall without --limit has reached every host')];
  }
  const hint = `The Leases stay, empty. To delete them: ${deleteLeases ?? ''}`;
  return [
    removal(status === 'removed', names.join(', ')),
    ...(status === 'removed' && deleteLeases !== null ? remedy({ hint }) : []),
  ];
}

function removal(isDone: boolean, what: string): Line {
  return marked(isDone ? span('Removed', 'good') : span('To remove:', 'warn'), what);
}

function summaryOf({ hosts, records, error }: UninstallResult): Span | null {
  if (error) return null;
  const hasRecords = records.names.length > 0 && records.status !== 'kept';
  const isEmpty = !hasRecords && hosts.every(({ status }) => status === 'in-sync');
  return span(isEmpty ? 'There is nothing to uninstall.' : SETTINGS_STAY);
}
