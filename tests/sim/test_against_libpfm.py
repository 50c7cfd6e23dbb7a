"""Vendors' names, and the raw codes behind PAPI's presets, agree with libpfm4."""

import ctypes
import json
import os
import platform
import subprocess
from pathlib import Path

import pytest

ENCODE = Path(os.environ["STEADYCOUNT_BUILD"]) / "test-bin" / "sim-encode"
USER_MODE = 8
CONTROL_BITS = 0x530000  # enable, interrupt and the modes, which the kernel sets for itself

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64",
                                reason="libpfm4 has x86 tables only on x86")

COMMON = {
    "PAPI_LD_INS": ["{memory}:ALL_LOADS"],
    "PAPI_SR_INS": ["{memory}:ALL_STORES"],
    "PAPI_LST_INS": ["{memory}:ALL_LOADS", "{memory}:ALL_STORES"],
    "PAPI_BR_CN": ["BR_INST_RETIRED:{conditional}"],
    "PAPI_BR_TKN": ["BR_INST_RETIRED:{conditional}", "-BR_INST_RETIRED:{not_taken}"],
    "PAPI_BR_PRC": ["BR_INST_RETIRED:{conditional}", "-BR_MISP_RETIRED:{conditional}"],
    "PAPI_L1_TCM": ["L1D:REPLACEMENT", "L2_RQSTS:ALL_CODE_RD"],
    "PAPI_L2_DCM": ["LONGEST_LAT_CACHE:REFERENCE", "-L2_RQSTS:CODE_RD_MISS"],
    "PAPI_L3_TCM": ["LONGEST_LAT_CACHE:MISS"],
    "PAPI_L2_DCA": ["L2_RQSTS:ALL_DEMAND_DATA_RD", "L2_RQSTS:ALL_RFO"],
    "PAPI_L2_TCR": ["L2_RQSTS:ALL_DEMAND_DATA_RD", "L2_RQSTS:ALL_CODE_RD"],
    "PAPI_L2_TCA": ["L2_RQSTS:ALL_DEMAND_REFERENCES"],
    "PAPI_L2_LDM": ["L2_RQSTS:DEMAND_DATA_RD_MISS"],
    "PAPI_L3_DCA": ["LONGEST_LAT_CACHE:REFERENCE", "-L2_RQSTS:CODE_RD_MISS"],
    "PAPI_L3_TCR": ["LONGEST_LAT_CACHE:REFERENCE", "-L2_RQSTS:RFO_MISS"],
    "PAPI_L3_LDM": ["{loads}:L3_MISS"],
    "calls": ["BR_INST_RETIRED:NEAR_CALL"],
}
OLD_NAMES = {"memory": "MEM_UOPS_RETIRED", "conditional": "CONDITIONAL", "not_taken": "NOT_TAKEN",
             "loads": "MEM_LOAD_UOPS_RETIRED"}
NEW_NAMES = {"memory": "MEM_INST_RETIRED", "conditional": "COND", "not_taken": "COND_NTAKEN",
             "loads": "MEM_LOAD_RETIRED"}
PRESETS = [
    (machine, pmu, preset, [term.format(**names) for term in terms])
    for machine, pmu, names in [("haswell", "hsw", OLD_NAMES), ("kaby-lake", "skl", OLD_NAMES),
                                ("alder-lake", "spr", NEW_NAMES)]
    for preset, terms in COMMON.items()
] + [
    (machine, pmu, f"PAPI_{letter}P_OPS",
     [f"FP_ARITH_INST_RETIRED:{width}_{precision}"
      for width in ("SCALAR", "128B_PACKED", "256B_PACKED", "512B_PACKED")])
    for machine, pmu in [("kaby-lake", "skl"), ("alder-lake", "spr")]
    for letter, precision in [("S", "SINGLE"), ("D", "DOUBLE")]
] + [
    ("kaby-lake", "skl", "PAPI_L2_ICH", ["L2_RQSTS:CODE_RD_HIT"]),
    ("haswell", "hsw", "PAPI_RES_STL", ["RESOURCE_STALLS:ANY"]),
    ("kaby-lake", "skl", "PAPI_MEM_WCY", ["RESOURCE_STALLS:SB"]),
    ("zen", "amd64_fam19h_zen3", "PAPI_FP_OPS",
     ["RETIRED_SSE_AVX_FLOPS:ADD_SUB_FLOPS:MULT_FLOPS:DIV_FLOPS:MAC_FLOPS"]),
    ("zen", "amd64_fam19h_zen3", "PAPI_L1_DCA",
     ["LS_DISPATCH:LD_ST_DISPATCH:STORE_DISPATCH:LD_DISPATCH"]),
    ("zen", "amd64_fam19h_zen3", "PAPI_L2_ICH",
     ["CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:IC_FILL_HIT_X:IC_FILL_HIT_S"]),
    ("zen", "amd64_fam19h_zen3", "PAPI_BR_CN", ["RETIRED_CONDITIONAL_BRANCH_INSTRUCTIONS"]),
    ("zen", "amd64_fam19h_zen3", "PAPI_L2_DCM",
     ["CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C:IC_FILL_MISS",
      "-CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:IC_FILL_MISS"]),
]


@pytest.fixture(scope="module")
def libpfm():
    """A function from a name to the values of its registers, on any x86 CPU."""
    os.environ["LIBPFM_ENCODE_INACTIVE"] = "1"
    library = ctypes.CDLL("libpfm.so.4")
    assert library.pfm_initialize() == 0
    del os.environ["LIBPFM_ENCODE_INACTIVE"]

    def registers(name):
        codes, count = (ctypes.c_uint64 * 2)(), ctypes.c_int(2)
        pointer = ctypes.pointer(codes)
        assert library.pfm_get_event_encoding(name.encode(), USER_MODE, None, None,
                                              ctypes.byref(pointer), ctypes.byref(count)) == 0, name
        return [codes[0] & ~CONTROL_BITS, codes[1]]
    return registers


def encode(machine, event, pmu):
    return json.loads(subprocess.check_output([ENCODE, machine, event],
                                              env={**os.environ, "LIBPFM_FORCE_PMU": pmu}))


def first_code(term):
    _, config, config1 = term["codes"][0]
    return [config & ~CONTROL_BITS, config1]


@pytest.mark.parametrize("machine, pmu, preset, terms", PRESETS)
def test_preset(libpfm, machine, pmu, preset, terms):
    ours = [(term["subtract"], first_code(term)) for term in encode(machine, preset, pmu)["terms"]]
    assert ours == [(term[0] == "-", libpfm(f"{pmu}::{term.lstrip('-')}")) for term in terms]


@pytest.mark.parametrize("spelling, name, modes", [
    ("INST_RETIRED:ANY_P", "INST_RETIRED:ANY_P", 1),
    ("inst_retired.any_p", "INST_RETIRED:ANY_P", 1),
    (" hsw :: Inst_Retired : any_p : k ", "INST_RETIRED:ANY_P", 2),
    ("L1D:REPLACEMENT:uk", "L1D:REPLACEMENT", 3),
    ("L1D:REPLACEMENT:u=0:k=1", "L1D:REPLACEMENT", 2),
    ("{L1D:REPLACEMENT:u}:k", "L1D:REPLACEMENT", 3),
    ("l1d.replacement:D", "L1D:REPLACEMENT", 1),
    ("L2_LINES_IN:S", "L2_LINES_IN:S", 1),
    ("{L2_LINES_IN:E}:uk", "L2_LINES_IN:E", 3),
    ("UOPS_ISSUED:ANY:c=1:i", "UOPS_ISSUED:ANY:c=1:i", 1),
    ("OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE",
     "OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE", 1),
])
def test_vendor_name(libpfm, spelling, name, modes):
    ours = encode("haswell", spelling, "hsw")
    assert first_code(ours["terms"][0]) == libpfm(f"hsw::{name}")
    assert ours["modes"] == modes


def test_name_from_another_cpu_has_no_code():
    assert encode("haswell", "RETIRED_SSE_AVX_FLOPS:ANY", "hsw")["terms"] == []


def test_mistyped_mask_is_an_error():
    with pytest.raises(subprocess.CalledProcessError):
        encode("haswell", "L1D:REPLACMENT", "hsw")


@pytest.mark.parametrize("name", ["l1d.replacement", "l1d_pend_miss.pending",
                                  "MEM_LOAD_RETIRED.L3_MISS", "ls_dispatch.ld_dispatch"])
def test_underscore_for_a_dot_gets_the_name_whatever_the_cpu(name):
    result = subprocess.run([ENCODE.with_name("steadycount-sim"), "plan", "-e",
                             name.replace(".", "_")], capture_output=True, text=True)
    assert result.returncode == 2
    assert f"did you mean {name}?" in result.stderr


def test_library_is_loaded_only_for_a_vendor_name():
    def loads(events):
        return "libpfm" in subprocess.run([ENCODE, "haswell", events], capture_output=True,
                                          text=True, env={**os.environ, "LD_DEBUG": "files"}).stderr
    assert not loads("cycles:u,PAPI_LST_INS,LLC-loads,r1a8,cpu/event=1/,mem-loads,cs")
    assert loads("L1D:REPLACEMENT")
