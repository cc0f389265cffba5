// These benchmarks borrow the tests' editor and browser. They are no tests, so `npm test` leaves them out.
export default {
  test: { include: ['tests/journeys/{frame-rate,activation}.ts'], testTimeout: 300_000, disableConsoleIntercept: true },
};
