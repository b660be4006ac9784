import { availableParallelism, cpus, totalmem, type } from 'node:os';
import type { Comparison } from './measure.js';

export interface Row {
  readonly work: string;
  readonly figure: string;
  readonly target: string;
  readonly met: boolean;
}

export function renderTable(rows: readonly Row[]): string {
  return [
    ['Work', 'Figure', 'Target'],
    ['---', '---', '---'],
    ...rows.map(({ work, figure, target }) => [work, figure, target]),
  ]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

export function describeHardware(): string {
  const processor = `${availableParallelism()} cores of ${cpus()[0].model}`;
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
  return `${processor}, ${memory}, ${type()} ${process.arch}, Node ${process.versions.node}`;
}

export function describeComparison(comparison: Comparison): string {
  const { subjectMs, baselineMs, ratio, range, pairs } = comparison;
  const [lowest, highest] = range.map((bound) => bound.toFixed(2));
  const times = `${duration(subjectMs)} against ${duration(baselineMs)}`;
  return `**${ratio.toFixed(2)}×**: ${times} (${pairs} pairs, ${lowest}–${highest}×)`;
}

export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`;
}
