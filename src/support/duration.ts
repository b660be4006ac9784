/** `850ms`, `42s`, `1m 5s`, `2h 3m`. */
export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  const [large, small] =
    minutes < 60
      ? [`${minutes}m`, seconds % 60 === 0 ? '' : ` ${seconds % 60}s`]
      : [`${Math.floor(minutes / 60)}h`, minutes % 60 === 0 ? '' : ` ${minutes % 60}m`];
  return large + small;
}
