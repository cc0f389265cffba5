// `npm run bench:viewer` borrows the tests' editor and browser. It is no test, so `npm test` leaves it out.
export default {
  test: { include: ['tests/journeys/frame-rate.ts'], testTimeout: 300_000, disableConsoleIntercept: true },
};
