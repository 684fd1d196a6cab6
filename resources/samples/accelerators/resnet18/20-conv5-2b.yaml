problem:
  instance: { N: 1, C: 512, M: 512, R: 3, S: 3, P: 7, Q: 7, stride: 1 }
