problem:
  instance: { N: 1, C: 3, M: 64, R: 7, S: 7, P: 112, Q: 112, stride: 2 }
