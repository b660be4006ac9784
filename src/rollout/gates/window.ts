import type { MaintenanceWindow } from '../../inventory/types.js';
import type { ClusterNode } from '../../kubernetes/types.js';

const DAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];

/** Goes by the wall clock of the window's zone, so daylight saving needs no rule of its own. */
export function isOpen({ days, start, end, timeZone }: MaintenanceWindow, at: Date): boolean {
  const { day, minute } = wallClock(at, timeZone);
  if (start < end) return days.includes(day) && minute >= start && minute < end;
  const yesterday = (day + DAYS.length - 1) % DAYS.length;
  return (days.includes(day) && minute >= start) || (days.includes(yesterday) && minute < end);
}

/** A cordoned node that is Ready still runs its pods, so only NotReady counts. */
export function isExempt(window: MaintenanceWindow | null, node?: ClusterNode | null): boolean {
  return window?.exceptUnavailable === true && node?.ready === false;
}

export function describeWindow(window: MaintenanceWindow): string {
  const { days, start, end, timeZone } = window;
  const exception = window.exceptUnavailable ? ', or at any time for a NotReady node' : '';
  const when = days.length === DAYS.length ? 'daily' : days.map((day) => DAYS[day]).join(', ');
  return `${when} ${timeOfDay(start)}-${timeOfDay(end)} ${timeZone}${exception}`;
}

function wallClock(at: Date, timeZone: string): { day: number; minute: number } {
  const parts = new Intl.DateTimeFormat('en-US', {
    timeZone,
    weekday: 'short',
    hour: 'numeric',
    minute: 'numeric',
    hourCycle: 'h23',
  }).formatToParts(at);
  const part = (type: string): string => parts.find((each) => each.type === type)?.value ?? '';
  return {
    day: DAYS.indexOf(part('weekday')),
    minute: Number(part('hour')) * 60 + Number(part('minute')),
  };
}

function timeOfDay(minutes: number): string {
  return [Math.floor(minutes / 60), minutes % 60].map((n) => String(n).padStart(2, '0')).join(':');
}
