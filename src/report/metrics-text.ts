/** Prometheus' text format, for a file that several inventories and commands share. */
import { parseJson } from '../support/json.js';
import { groupBy } from './document.js';

/** By metric. Each sample is what follows the name on its line: `{status="drift"} 2`, or ` 2`. */
export type Samples = Partial<Record<string, readonly string[]>>;

/** What the file says of one inventory. */
export interface Share {
  /** The label `cluster`. */
  readonly cluster?: string;
  /** The inventory's path, which finds its share when its name cannot be read. */
  readonly path?: string;
  readonly samples: Samples;
}

const VALUE = String.raw`"(?:[^"\\\n]|\\[\\"n])*"`;
const SAMPLE = new RegExp(
  String.raw`^(\w+)(?:\{(?:cluster=(${VALUE}),?)?((?:\w+=${VALUE},?)*)\})?( \d+(?:\.\d+)?)$`,
  'gm',
);
const OWNER = new RegExp(`^# inventory (${VALUE})(?: is (${VALUE}))?$`, 'gm');

export function sample(value: number, labels: Readonly<Record<string, string>> = {}): string {
  const pairs = Object.entries(labels).map(([name, text]) => `${name}=${quote(text)}`);
  return `${pairs.length === 0 ? '' : `{${pairs.join()}}`} ${value}`;
}

export function readShares(text: string): Share[] {
  const paths = new Map([...text.matchAll(OWNER)].map(([, path, cluster]) => [cluster, path]));
  return groupBy([...text.matchAll(SAMPLE)], ([, , cluster]) => [cluster]).map((rows) => {
    const metrics = groupBy(rows, ([, name]) => name).map((group) => [
      group[0][1],
      group.map(([, , , labels, value]) => `${labels ? `{${labels}}` : ''}${value ?? ''}`),
    ]);
    const [, , cluster] = rows[0];
    const samples = Object.fromEntries(metrics) as Samples;
    return { cluster: unquote(cluster), path: unquote(paths.get(cluster)), samples };
  });
}

export function writeShares(shares: readonly Share[], helps: Record<string, string>): string {
  const owners = shares.flatMap(({ path, cluster }) =>
    path ? `# inventory ${quote(path)}${cluster ? ` is ${quote(cluster)}` : ''}` : [],
  );
  const gauges = Object.entries(helps).flatMap(([name, help]) => {
    const rows = shares.flatMap(({ cluster, samples }) =>
      (samples[name] ?? []).map((each) => name + labelled(each, cluster)),
    );
    return rows.length === 0 ? [] : [`# HELP ${name} ${help}`, `# TYPE ${name} gauge`, ...rows];
  });
  return [...gauges, ...owners, ''].join('\n');
}

function labelled(text: string, cluster: string | undefined): string {
  if (cluster === undefined) return text;
  const label = `cluster=${quote(cluster)}`;
  return text.startsWith('{') ? `{${label},${text.slice(1)}` : `{${label}}${text}`;
}

/** The format has no escape for most control characters. */
function quote(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replace(/\p{Cc}/gu, ' ')}"`;
}

function unquote(text: string | undefined): string | undefined {
  return text && (parseJson(text) as string | undefined);
}
