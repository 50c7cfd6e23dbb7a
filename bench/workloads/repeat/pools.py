"""pools.py threads|processes SIZE PADDING: a pool of workers sorts and joins numbers."""

import sys
from concurrent import futures


def digits(job: int) -> int:
    return len("".join(sorted(str(n * n + job) for n in range(2000))))


if __name__ == "__main__":
    for _ in range(int(sys.argv[3]) // 50):
        pass
    pool: futures.Executor = (
        futures.ThreadPoolExecutor() if sys.argv[1] == "threads" else futures.ProcessPoolExecutor()
    )
    with pool:
        print(sum(pool.map(digits, range(int(sys.argv[2]) * 2))))
