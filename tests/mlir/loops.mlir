// Moves whose place or order matters. Each prints the same element with the passes and without.
#same = affine_map<(i, j) -> (i, j)>
#flipped = affine_map<(i, j) -> (63 - i, j)>
!all = memref<128x64xindex>
!half = memref<64x64xindex, strided<[64, 1], offset: ?>>

func.func private @show(%a: !all) {
  %x = affine.load %a[64, 5] : !all
  vector.print %x : index
  return
}

// The offset of a view comes from an affine loop.
func.func private @flip(%a: !all, %b: !half) {
  affine.for %i = 0 to 2 {
    %x = memref.subview %a[%i, 0] [64, 64] [1, 1] : !all to !half
    linalg.generic {indexing_maps = [#flipped, #same], iterator_types = ["parallel", "parallel"]}
        ins(%x : !half) outs(%b : !half) {
    ^bb0(%in: index, %out: index):
      linalg.yield %in : index
    }
  }
  return
}

// Each row takes the one above it, in order, so all become the first.
func.func private @smear(%from: !half, %to: !half) {
  linalg.generic {indexing_maps = [#same, #same], iterator_types = ["reduction", "parallel"]}
      ins(%from : !half) outs(%to : !half) {
  ^bb0(%in: index, %out: index):
    linalg.yield %in : index
  }
  return
}

func.func @run() {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %a = memref.alloc() : !all
  %b = memref.alloc() : !all
  affine.for %i = 0 to 128 {
    affine.for %j = 0 to 64 {
      %x = affine.apply affine_map<(i, j) -> (100 * i + j)>(%i, %j)
      affine.store %x, %a[%i, %j] : !all
    }
  }
  %a0 = memref.subview %a[%0, 0] [64, 64] [1, 1] : !all to !half
  %a1 = memref.subview %a[%1, 0] [64, 64] [1, 1] : !all to !half
  %b1 = memref.subview %b[%1, 0] [64, 64] [1, 1] : !all to !half
  func.call @flip(%a, %b1) : (!all, !half) -> ()
  func.call @show(%b) : (!all) -> () // 105
  func.call @smear(%a0, %a1) : (!half, !half) -> ()
  func.call @show(%a) : (!all) -> () // 5
  return
}
