import { expect } from 'chai';
import { describeWindow, isOpen } from '../../../src/rollout/gates/window.js';

const hours = (start: number, end: number) => ({ start: start * 60, end: end * 60 });
const saturdayNight = { days: [6], ...hours(22, 4), timeZone: 'Europe/Berlin' };
const earlySunday = { days: [0], ...hours(2, 3), timeZone: 'Europe/Berlin' };
const allMonday = { days: [1], ...hours(0, 0), timeZone: 'Pacific/Auckland' };

describe('a maintenance window', () => {
  const cases = [
    ['before it opens', saturdayNight, '2030-01-05T20:59Z', false],
    ['as it opens', saturdayNight, '2030-01-05T21:00Z', true],
    ['past midnight', saturdayNight, '2030-01-06T02:59Z', true],
    ['as it closes', saturdayNight, '2030-01-06T03:00Z', false],
    ['in the small hours of its own day', saturdayNight, '2030-01-05T01:00Z', false],
    ['on the evening after', saturdayNight, '2030-01-06T22:00Z', false],
    ['at 03:59 on the night that clocks go forward', saturdayNight, '2030-03-31T01:59Z', true],
    ['at 04:00 on that night', saturdayNight, '2030-03-31T02:00Z', false],
    ['at 03:59 on the night that clocks go back', saturdayNight, '2030-10-27T02:59Z', true],
    ['when its hour is skipped', earlySunday, '2030-03-31T01:00Z', false],
    ['the first time its hour comes', earlySunday, '2030-10-27T00:30Z', true],
    ['the second time its hour comes', earlySunday, '2030-10-27T01:30Z', true],
    ['on a day that UTC has not reached', allMonday, '2030-01-06T11:00Z', true],
    ['on the day after a whole-day window', allMonday, '2030-01-07T11:00Z', false],
  ] as const;
  for (const [when, window, at, open] of cases) {
    it(`is ${open ? 'open' : 'closed'} ${when}`, () => {
      expect(isOpen(window, new Date(at))).to.equal(open);
    });
  }

  it('is described as it was written', () => {
    expect(describeWindow(saturdayNight)).to.equal('Sat 22:00-04:00 Europe/Berlin');
  });
});
