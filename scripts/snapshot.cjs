/**
 * conda-forge builds Node with no start-up snapshot and no cache of its compiled built-ins, which costs every process
 * and worker some 50 ms. The snapshot made from this file supplies both. The file must stay empty: workers start from
 * the snapshot too, and Node aborts when one loads `net` after this file has loaded as much as `v8`.
 */
