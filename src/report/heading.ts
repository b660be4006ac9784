import type { Heading, RunSummary } from '../results/types.js';
import { line, type Section } from './document.js';

type Headed = Partial<Heading> & { readonly run?: RunSummary };

/** What a ticket needs to know of a report: which cluster, which settings, when, and which run. */
export function headingSections({ cluster, revision, time, run }: Headed): Section[] {
  if (cluster === undefined || time === undefined) return [];
  const texts = [
    `Cluster ${cluster}, revision ${revision ?? 'unknown'}, at ${toTheSecond(time)}`,
    ...(run
      ? [`Run ${run.id}, started at ${toTheSecond(run.startedAt)} by ${userOf(run.by)}`]
      : []),
    ...(run?.reason ? [`Reason: ${run.reason}`] : []),
  ];
  return [{ title: [], lines: texts.map((text) => line(text, 'dim')) }];
}

/** The heading as name and value pairs. The run's fields get the prefix `run.`. */
export function headingProperties({ cluster, revision, time, run }: Headed): [string, string][] {
  const ofRun = Object.entries({ ...run }).map(([key, value]) => [`run.${key}`, value] as const);
  return [...Object.entries({ cluster, revision, time }), ...ofRun].flatMap(([name, value]) =>
    typeof value === 'string' ? [[name, value]] : [],
  );
}

export function toTheSecond(time: string): string {
  return time.replace(/\.\d+Z$/, 'Z');
}

/** A run's identity without its id, and without the pid that earlier releases put there. */
export function userOf(identity: string): string {
  return identity.replace(/ \((pid \d+, )?run \w+\)$/, '');
}
