import type { HostResult } from '../results/types.js';
import type { Pull } from '../windows/types.js';
import { line, type Line, marked, span } from './document.js';

const CLAIMS: Readonly<Record<Pull['reached'], string>> = {
  config: "Pull proved with containerd's client",
  manifest: "Pull partly proved, as containerd's client got a manifest but no blob",
  registry: "Pull partly proved, as containerd's client was asked for a login",
  nothing: "Pull not tested, as containerd's client got no answer that it could use",
};

/** Names registries and not images, so that hosts with the same result are reported together. */
export function pullLines({ pulls }: HostResult): Line[] {
  if (pulls?.length === 0) return [line('Pull not tested: no ctr.exe, or no image to try.', 'dim')];
  return Object.entries(CLAIMS).flatMap(([stage, claim]) => {
    const found = (pulls ?? []).filter(({ reached }) => reached === stage);
    if (found.length === 0) return [];
    const registries = found.map(({ image }) => image.split('/', 1)[0]).sort();
    const text = `${claim}: ${registries.join(', ')}.`;
    return stage === 'config' ? marked(span('✓', 'good'), text) : line(text, 'dim');
  });
}
