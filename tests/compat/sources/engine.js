// Optimised and deoptimised code, garbage, WebAssembly traps, workers, children and signals.
const { Worker, isMainThread, parentPort } = require("worker_threads");

function churn(rounds) {
  let sum = 0;
  for (let round = 0; round < rounds; round++) {
    const shape = round % 9 ? (i) => ({ value: i }) : (i) => ({ other: 0, value: `${i}` });
    const items = Array.from({ length: 20000 }, (_, i) => shape(i * round));
    sum += items.filter((item) => /7.*3/.test(item.value)).length;
  }
  return sum;
}

function attempt(action) {
  try {
    return action();
  } catch (error) {
    return error.name;
  }
}

// (module (memory 1) (func (export "f") (param i32) (result i32) (i32.load (local.get 0))))
const LOADER = "0061736d0100000001060160017f017f030201000503010001070501016600000a0901070020002802000b";

async function main() {
  const load = (await WebAssembly.instantiate(Buffer.from(LOADER, "hex"))).instance.exports.f;
  const overflow = () => overflow() + 1;
  const answers = [1, 2].map(() => new Promise((done) => new Worker(__filename).on("message", done)));
  console.log(churn(60), attempt(() => load(0)), attempt(() => load(1 << 20)), attempt(overflow));
  console.log(await Promise.all(answers));
  console.log(require("child_process").execSync("echo child").toString());
  console.log(require("crypto").pbkdf2Sync("a", "b", 1000, 16, "sha256").toString("hex"));
  process.on("SIGUSR2", () => process.exit(3));
  process.kill(process.pid, "SIGUSR2");
  setTimeout(() => {}, 60000);
}

if (isMainThread) main();
else parentPort.postMessage(churn(20));
