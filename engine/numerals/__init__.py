"""Which scripts' numerals are kin: similarity, trees and their support."""
