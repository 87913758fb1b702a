// Which moves are needless: what restride-report says of each line, and then after restride-route.
#same = affine_map<(i, j) -> (i, j)>
!square = memref<64x64xf32>
!batch = memref<1x64x64xf32>

memref.global "private" constant @weights : !square = dense<1.0>
func.func private @anything()

// As in a model: one buffer is filled again for each product.
func.func @weights_in_turn(%x: !batch, %y: !batch) {
  %weights = memref.get_global @weights : !square
  %w = memref.alloc() : !batch
  linalg.broadcast ins(%weights : !square) outs(%w : !batch) dimensions = [0] // copy, 16384 bytes, loops, could be a view => -
  func.call @anything() : () -> ()
  linalg.batch_matmul ins(%x, %w : !batch, !batch) outs(%y : !batch)
  linalg.broadcast ins(%weights : !square) outs(%w : !batch) dimensions = [0] // copy, 16384 bytes, loops, could be a view => -
  linalg.batch_matmul ins(%w, %x : !batch, !batch) outs(%y : !batch)
  memref.dealloc %w : !batch
  return
}

func.func @dynamic(%a: memref<?x?xf32>, %m: index, %n: index) -> f32 {
  %0 = arith.constant 0 : index
  %t = memref.alloc(%m, %n) : memref<?x1x?xf32>
  linalg.broadcast ins(%a : memref<?x?xf32>) outs(%t : memref<?x1x?xf32>) dimensions = [1] // copy, ? bytes, loops, could be a view => -
  %x = memref.load %t[%0, %0, %0] : memref<?x1x?xf32>
  return %x : f32
}

func.func @written_after_the_last_read_of_the_source(%x: f32) -> f32 {
  %0 = arith.constant 0 : index
  %a = memref.alloc() : !square
  %t = memref.alloc() : !square
  linalg.fill ins(%x : f32) outs(%a : !square)
  memref.copy %a, %t : !square to !square // copy, 16384 bytes, memcpy, could be a view => -
  linalg.exp ins(%t : !square) outs(%t : !square)
  %y = memref.load %t[%0, %0] : !square
  return %y : f32
}

func.func @two_moves(%a: !square) -> memref<2x32x64xf32> {
  %t = memref.alloc() : !square
  %b = memref.alloc() : memref<2x32x64xf32>
  linalg.transpose ins(%a : !square) outs(%t : !square) permutation = [1, 0] // copy, 16384 bytes, loops, could be fused => -
  %split = memref.expand_shape %t [[0, 1], [2]] output_shape [32, 2, 64] : !square into memref<32x2x64xf32> // view, 16384 bytes => view, 16384 bytes
  linalg.transpose ins(%split : memref<32x2x64xf32>) outs(%b : memref<2x32x64xf32>) permutation = [1, 0, 2] // copy, 16384 bytes, loops => copy, 16384 bytes, restride
  return %b : memref<2x32x64xf32>
}

func.func @there_and_back(%a: !square) -> !square {
  %t = memref.alloc() : !square
  %u = memref.alloc() : !square
  %b = memref.alloc() : !square
  linalg.transpose ins(%a : !square) outs(%t : !square) permutation = [1, 0] // copy, 16384 bytes, loops, could be fused => -
  linalg.transpose ins(%t : !square) outs(%u : !square) permutation = [1, 0] // copy, 16384 bytes, loops, could be a view => -
  linalg.exp ins(%u : !square) outs(%b : !square)
  return %b : !square
}

// Each of these is needed.
func.func @another_order(%a: !square) -> !square {
  %t = memref.alloc() : !square
  %b = memref.alloc() : !square
  linalg.transpose ins(%a : !square) outs(%t : !square) permutation = [1, 0] // copy, 16384 bytes, loops => copy, 16384 bytes, restride
  linalg.exp ins(%t : !square) outs(%b : !square)
  return %b : !square
}

func.func @onto_itself(%x: f32, %b: !square) {
  %t = memref.alloc() : !square
  linalg.fill ins(%x : f32) outs(%t : !square)
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (63 - i, j)>, #same], iterator_types = ["reduction", "parallel"]} ins(%t : !square) outs(%t : !square) { // copy, 16384 bytes, loops => copy, 16384 bytes, loops
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  memref.copy %t, %b : !square to !square // copy, 16384 bytes, memcpy => copy, 16384 bytes, memcpy
  return
}

// A later turn of the loop reads what an earlier one left.
func.func @carried(%a: !square, %is_later: i1) {
  %t = memref.alloc() : !square
  %s = memref.alloc() : !square
  affine.for %turn = 0 to 2 {
    %sum = memref.alloc() : !square
    %u = memref.alloc() : !square
    scf.if %is_later {
      linalg.add ins(%s, %t : !square, !square) outs(%sum : !square)
    }
    memref.copy %a, %t : !square to !square // copy, 16384 bytes, memcpy => copy, 16384 bytes, memcpy
    linalg.exp ins(%t : !square) outs(%s : !square)
    memref.copy %s, %u : !square to !square // copy, 16384 bytes, memcpy => copy, 16384 bytes, memcpy
    linalg.exp ins(%u : !square) outs(%u : !square)
  }
  return
}

func.func @aligned(%a: !square) -> f32 {
  %0 = arith.constant 0 : index
  %t = memref.alloc() {alignment = 64} : !square
  memref.copy %a, %t : !square to !square // copy, 16384 bytes, memcpy => copy, 16384 bytes, memcpy
  %x = memref.load %t[%0, %0] {alignment = 64} : !square
  return %x : f32
}

func.func @read_by_another_thread(%a: !square, %x: f32) -> !square {
  %t = memref.alloc() : !square
  %s = memref.alloc() : !square
  %b = memref.alloc() : !square
  linalg.exp ins(%a : !square) outs(%s : !square)
  memref.copy %s, %t : !square to !square // copy, 16384 bytes, memcpy => copy, 16384 bytes, memcpy
  %done = async.execute {
    linalg.exp ins(%t : !square) outs(%b : !square)
    async.yield
  }
  linalg.fill ins(%x : f32) outs(%s : !square)
  async.await %done : !async.token
  return %b : !square
}

// Another thread may write the source once this one has passed the end of the loop.
func.func @across_a_barrier(%a: !square, %n: index) -> f32 {
  %t = memref.alloc() : !square
  memref.copy %a, %t : !square to !square // copy, 16384 bytes, memcpy => copy, 16384 bytes, memcpy
  omp.wsloop {
    omp.loop_nest (%i) : index = (%n) to (%n) step (%n) {
      omp.yield
    }
  }
  %x = memref.load %t[%n, %n] : !square
  return %x : f32
}
