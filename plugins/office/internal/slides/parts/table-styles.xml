<a:tblStyleLst xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" def="{3E1B7A54-96C2-4D08-8F3A-5C7D2B9E6A10}">
  <a:tblStyle styleId="{3E1B7A54-96C2-4D08-8F3A-5C7D2B9E6A10}" styleName="Paddock">
    <a:wholeTbl>
      <a:tcTxStyle><a:fontRef idx="minor"><a:prstClr val="black"/></a:fontRef><a:schemeClr val="dk1"/></a:tcTxStyle>
      <a:tcStyle>
        <a:tcBdr>
          <a:bottom><a:ln w="9525"><a:solidFill><a:srgbClr val="B8C4D4"/></a:solidFill></a:ln></a:bottom>
          <a:insideH><a:ln w="9525"><a:solidFill><a:srgbClr val="B8C4D4"/></a:solidFill></a:ln></a:insideH>
        </a:tcBdr>
        <a:fill><a:noFill/></a:fill>
      </a:tcStyle>
    </a:wholeTbl>
    <a:band2H>
      <a:tcStyle><a:tcBdr/><a:fill><a:solidFill><a:schemeClr val="lt2"/></a:solidFill></a:fill></a:tcStyle>
    </a:band2H>
    <a:firstRow>
      <a:tcTxStyle b="on"><a:fontRef idx="minor"><a:prstClr val="black"/></a:fontRef><a:schemeClr val="lt1"/></a:tcTxStyle>
      <a:tcStyle><a:tcBdr/><a:fill><a:solidFill><a:schemeClr val="dk2"/></a:solidFill></a:fill></a:tcStyle>
    </a:firstRow>
  </a:tblStyle>
</a:tblStyleLst>
