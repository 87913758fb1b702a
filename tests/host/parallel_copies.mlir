// One strided copy of 32 MiB, and then four more in a parallel loop.
!tile = memref<2048x2048xi64>
!turned = memref<2048x2048xi64, strided<[1, 2048]>>

func.func @transpose(%from: !tile) {
  %to = memref.alloc() : !tile
  %turned = memref.transpose %from (i, j) -> (j, i) : !tile to !turned
  memref.copy %turned, %to : !turned to !tile
  memref.dealloc %to : !tile
  return
}

func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %from = memref.alloc() : !tile
  func.call @transpose(%from) : (!tile) -> ()
  scf.parallel (%k) = (%c0) to (%c4) step (%c1) {
    func.call @transpose(%from) : (!tile) -> ()
  }
  memref.dealloc %from : !tile
  return
}
