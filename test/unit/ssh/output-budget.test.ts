import { expect } from 'chai';
import { OutputBudget } from '../../../src/ssh/output-budget.js';

const MB = 1024 * 1024;

describe("a run's budget for output", () => {
  const chunk = Buffer.alloc(MB / 4);
  const newPrinter = () => ({
    sent: 0,
    isCutOff: false,
    cutOff() {
      this.isCutOff = true;
    },
  });

  it('holds 32 hosts that print without end to 48 MB, and spares a quiet one', () => {
    const budget = new OutputBudget();
    const quiet = newPrinter();
    let printing = Array.from({ length: 32 }, newPrinter);
    while (printing.length > 0) {
      for (const printer of printing) {
        if (printer.isCutOff) continue;
        printer.sent += chunk.length;
        budget.charge(printer, chunk);
      }
      budget.charge(quiet, chunk.subarray(0, 1000));
      printing = printing.filter(({ isCutOff }) => !isCutOff);
      expect(printing.reduce((sum, { sent }) => sum + sent, 0)).to.be.at.most(48 * MB);
    }
    expect(quiet.isCutOff).to.equal(false);
  });

  it('takes back what a finished command held', () => {
    const budget = new OutputBudget();
    for (const printer of Array.from({ length: 1000 }, newPrinter)) {
      budget.charge(printer, chunk);
      expect(printer.isCutOff).to.equal(false);
      budget.release(printer);
    }
  });

  it('counts the memory of output that comes a byte at a time', () => {
    const [budget, printer, byte] = [new OutputBudget(), newPrinter(), Buffer.alloc(1)];
    for (let sent = 0; sent < 100_000; sent++) budget.charge(printer, byte);
    expect(printer.isCutOff).to.equal(true);
  });
});
